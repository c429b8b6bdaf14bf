#include "learn/keyboard.h"

#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <termios.h>
#include <unistd.h>

enum { CONTROL_D = 4, ESCAPE = 27 };

static const int leaving_signals[] = {SIGINT, SIGTERM, SIGQUIT, SIGHUP};

static bool is_open;
static struct termios original, single_keys;
static volatile sig_atomic_t needs_redraw;

static void handle(int number, void (*handler)(int))
{
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART | SA_NODEFER}, NULL);
}

static void on_resize(G_GNUC_UNUSED int number)
{
    needs_redraw = true;
}

// The shell has put its own settings back while the process was suspended.
static void on_resuming(G_GNUC_UNUSED int number)
{
    tcsetattr(STDIN_FILENO, TCSANOW, &single_keys);
    needs_redraw = true;
}

static void on_leaving(int number)
{
    tcsetattr(STDIN_FILENO, TCSANOW, &original);
    handle(number, SIG_DFL);
    raise(number);
}

void keyboard_open(void)
{
    is_open = tcgetattr(STDIN_FILENO, &original) == 0;
    if (!is_open) return;
    single_keys = original;
    single_keys.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    single_keys.c_cc[VMIN] = 1;
    single_keys.c_cc[VTIME] = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(leaving_signals); i++) handle(leaving_signals[i], on_leaving);
    handle(SIGWINCH, on_resize);
    handle(SIGCONT, on_resuming);
    tcsetattr(STDIN_FILENO, TCSANOW, &single_keys);
}

void keyboard_close(void)
{
    if (!is_open) return;
    tcsetattr(STDIN_FILENO, TCSANOW, &original);
    for (size_t i = 0; i < G_N_ELEMENTS(leaving_signals); i++) handle(leaving_signals[i], SIG_DFL);
    handle(SIGCONT, SIG_DFL);
    is_open = false;
}

int keyboard_read(int milliseconds)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    if (needs_redraw || poll(&input, 1, milliseconds) <= 0) {
        int key = needs_redraw ? KEY_REDRAW : KEY_NONE;
        needs_redraw = false;
        return key;
    }
    unsigned char key;
    if (read(STDIN_FILENO, &key, 1) != 1 || key == CONTROL_D) return KEY_END;
    // Home, Delete and their like send letters and digits after an escape, which are not commands.
    if (key == ESCAPE) tcflush(STDIN_FILENO, TCIFLUSH);
    return (unsigned char)g_ascii_tolower((char)key);
}
