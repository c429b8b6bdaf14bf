#pragma once

int doubled_on_device(int value);
int tripled(int value);
extern "C" int from_c(void);
