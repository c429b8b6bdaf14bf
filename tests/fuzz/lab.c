// Any text is a lab or an error that names the file, and never both.
#include "base/text.h"
#include "fuzz/targets.h"
#include "lab/schema.h"

int fuzz_lab(const uint8_t *bytes, size_t size)
{
    g_autoptr(GBytes) saved = g_bytes_new_static(bytes, size);
    g_autofree char *text = text_decode(saved);
    g_autoptr(GError) error = NULL;
    g_autoptr(Lab) lab = schema_read("/labs/fuzz", "lab.yaml", text, &error);
    g_assert_true(!lab != !error);
    g_assert_true(lab || strstr(error->message, "lab.yaml"));
    return 0;
}
