#pragma once

typedef enum { RETURNS, HANGS, CRASHES, EXITS, RETURNS_ERROR, LEAVES_ERROR } Behaviour;
