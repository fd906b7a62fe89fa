/* Everything that writes to another library's code or tables, for Linux on x86-64 and AArch64.

   A *slot* is a word that holds a function's address, and through which a library calls it. There
   are three kinds of patch:

   - A *jump* overwrites the start of a function, and so catches even the calls from within its own
     library, which the dynamic linker never sees. The function itself is lost.
   - A *tripwire* takes over a slot. It tells Python of each call, and then lets the call go on.
   - A *detour* takes the place of one instruction of AArch64. It branches to a few others, which
     lie in new pages near the library, and then back. */
#include "module.h"

#if defined(__linux__) && (defined(__x86_64__) || defined(__aarch64__))

#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOST_WIRES 8192
#define THUNK_BYTES 16
#define TEXT(macro) QUOTED(macro)
#define QUOTED(value) #value

/* A slot of a wire points to that wire's thunk. The thunk saves the registers that may hold
   arguments, calls sb_trip with its number, and jumps to the address that comes back. So it suits
   a function of any signature. */
/* clang-format off */
#define THUNKS(thunk, common)                                                                      \
    __asm__(".pushsection .text\n .balign " TEXT(THUNK_BYTES) "\n"                                 \
            ".globl sb_thunks\n .hidden sb_thunks\n sb_thunks:\n"                                  \
            ".set .Lwire, 0\n .rept " TEXT(MOST_WIRES) "\n" thunk                                  \
            ".balign " TEXT(THUNK_BYTES) "\n .set .Lwire, .Lwire + 1\n .endr\n"                    \
            ".Lcommon:\n" common ".popsection");

#ifdef __x86_64__
#define EACH_VECTOR(step) ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n" step "\n .endr\n"
THUNKS("endbr64\n movl $.Lwire, %r11d\n jmp .Lcommon\n",
       ".irp r, rax, rdi, rsi, rdx, rcx, r8, r9\n push %\\r\n .endr\n"
       "sub $128, %rsp\n" EACH_VECTOR("movups %xmm\\n, 16 * \\n(%rsp)")
       "mov %r11d, %edi\n call sb_trip\n mov %rax, %r11\n"
       EACH_VECTOR("movups 16 * \\n(%rsp), %xmm\\n") "add $128, %rsp\n"
       ".irp r, r9, r8, rcx, rdx, rsi, rdi, rax\n pop %\\r\n .endr\n"
       "jmp *%r11\n")
/* jmp *2(%rip), and two bytes that align the slot */
#define JUMP_CODE {0xff, 0x25, 0x02, 0x00, 0x00, 0x00, 0xcc, 0xcc}
#else
#define EACH_ARGUMENT(op)                                                                          \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n" op " q\\n, [sp, 16 * \\n]\n"                                \
    op " x\\n, [sp, 128 + 8 * \\n]\n .endr\n" op " x8, [sp, 192]\n" op " x30, [sp, 200]\n"
THUNKS("hint 34\n mov w17, .Lwire\n b .Lcommon\n", /* the hint is `bti c` */
       "sub sp, sp, 208\n" EACH_ARGUMENT("str")
       "mov w0, w17\n bl sb_trip\n mov x17, x0\n"
       EACH_ARGUMENT("ldr") "add sp, sp, 208\n br x17\n")
/* ldr x16, 8; br x16 */
#define JUMP_CODE {0x50, 0x00, 0x00, 0x58, 0x00, 0x02, 0x1f, 0xd6}
#endif
/* clang-format on */

extern __attribute__((visibility("hidden"))) const char sb_thunks[];

typedef struct {
    unsigned char code[sizeof(void *)];
    void *slot;
} jump;

typedef struct {
    void *function;
    PyObject *report;
} wire;

static wire wires[MOST_WIRES];
static int wire_count;

/* Python has been asked to make a report, or to raise the error of one, and has not yet done so. */
static atomic_bool is_report_due, is_error_due;

static int make_report(void *report)
{
    is_report_due = false;
    PyObject *result = PyObject_CallNoArgs(report);
    Py_XDECREF(result);
    return result ? 0 : -1;
}

static int raise_error(void *error)
{
    is_error_due = false;
    PyErr_SetObject((PyObject *)Py_TYPE((PyObject *)error), error);
    Py_DECREF((PyObject *)error);
    return -1;
}

/* The main thread makes the call, as soon as it is back in Python. */
static bool ask_python(atomic_bool *is_due, int (*call)(void *), void *argument)
{
    if (atomic_exchange(is_due, true))
        return false;
    bool is_asked = !Py_AddPendingCall(call, argument);
    if (!is_asked)
        *is_due = false;
    return is_asked;
}

/* An exception cannot pass through compiled code, so it waits until that has returned. */
static void postpone_error(void)
{
    PyObject *type, *error, *traceback;
    PyErr_Fetch(&type, &error, &traceback);
    PyErr_NormalizeException(&type, &error, &traceback);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    if (!ask_python(&is_error_due, raise_error, error))
        Py_DECREF(error);
}

/* A loop may trip a wire millions of times. So the main thread repeats no report until it has
   been back in Python. */
static _Thread_local PyObject *last_report;

static int forget_report(void *Py_UNUSED(nothing))
{
    last_report = NULL;
    return 0;
}

static void remember_report(PyObject *report)
{
    bool is_main_thread = syscall(SYS_gettid) == getpid();
    if (is_main_thread && (last_report || !Py_AddPendingCall(forget_report, NULL)))
        last_report = report;
}

__attribute__((used, visibility("hidden"))) void *sb_trip(int number)
{
    const wire *tripped = &wires[number];
    if (tripped->report == last_report)
        return tripped->function;
    if (!PyGILState_GetThisThreadState()) {
        /* A library's own thread must not wait for the GIL, whose holder may be waiting for it. */
        ask_python(&is_report_due, make_report, tripped->report);
    } else if (!is_error_due) {
        PyGILState_STATE state = PyGILState_Ensure();
        if (!PyErr_Occurred() && make_report(tripped->report))
            postpone_error();
        else
            remember_report(tripped->report);
        PyGILState_Release(state);
    }
    return tripped->function;
}

static size_t page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }

typedef struct {
    uintptr_t address;
    int protection;
} place;

/* As the dynamic linker left it. */
static int find_protection(struct dl_phdr_info *library, size_t Py_UNUSED(size), void *argument)
{
    place *at = argument;
    bool is_found = false, is_sealed = false;
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &library->dlpi_phdr[i];
        uintptr_t start = library->dlpi_addr + segment->p_vaddr, end = start + segment->p_memsz;
        if (at->address < start || at->address >= end)
            continue;
        if (segment->p_type == PT_GNU_RELRO) /* which covers only its whole pages */
            is_sealed = at->address < end - end % page_size();
        if (segment->p_type == PT_LOAD) {
            is_found = true;
            at->protection = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                             (segment->p_flags & PF_X ? PROT_EXEC : 0);
        }
    }
    if (is_sealed)
        at->protection = PROT_READ;
    return is_found;
}

static bool protect(char *start, size_t size, int protection)
{
    size_t offset = (uintptr_t)start % page_size();
    return !mprotect(start - offset, offset + size, protection);
}

/* Makes a part of a library writable, and returns the protection that it had, or else -1 with an
   exception. Code stays executable meanwhile, for other threads. */
static int unlock(char *start, size_t size)
{
    place at = {(uintptr_t)start, PROT_NONE};
    if (!dl_iterate_phdr(find_protection, &at)) {
        PyErr_Format(PyExc_ValueError, "%p is in no library", start);
        return -1;
    }
    if (!(at.protection & PROT_WRITE) && !protect(start, size, at.protection | PROT_WRITE)) {
        PyErr_SetFromErrno(PyExc_OSError);
        return -1;
    }
    return at.protection;
}

static void lock(char *start, size_t size, int protection)
{
    __builtin___clear_cache(start, start + size);
    if (!(protection & PROT_WRITE)) /* if this fails, the pages only stay writable */
        (void)protect(start, size, protection);
}

/* Returns false with an exception. */
static bool overwrite(void *address, const void *bytes, size_t size)
{
    int protection = unlock(address, size);
    if (protection < 0)
        return false;
    memcpy(address, bytes, size);
    lock(address, size, protection);
    return true;
}

static int as_pointer(PyObject *number, void *pointer)
{
    *(void **)pointer = PyLong_AsVoidPtr(number);
    return !PyErr_Occurred();
}

PyObject *sb_write_jump(PyObject *Py_UNUSED(module), PyObject *args)
{
    char *function;
    Py_ssize_t size;
    jump patch = {JUMP_CODE, NULL};
    if (!PyArg_ParseTuple(args, "O&nO&", as_pointer, &function, &size, as_pointer, &patch.slot))
        return NULL;
    if (size < (Py_ssize_t)sizeof patch)
        return PyErr_Format(PyExc_ValueError, "a function of %zd bytes cannot hold a jump", size);
    if (!overwrite(function, &patch, sizeof patch))
        return NULL;
    return PyLong_FromVoidPtr(function + offsetof(jump, slot));
}

PyObject *sb_write_slot(PyObject *Py_UNUSED(module), PyObject *args)
{
    void *slot, *function;
    if (!PyArg_ParseTuple(args, "O&O&", as_pointer, &slot, as_pointer, &function))
        return NULL;
    return overwrite(slot, (const void *)&function, sizeof function) ? Py_NewRef(Py_None) : NULL;
}

/* Many libraries may have a slot for one function. They share its wire. */
static int number_of(wire wanted)
{
    for (int number = 0; number < wire_count; number++)
        if (wires[number].function == wanted.function && wires[number].report == wanted.report)
            return number;
    if (wire_count == MOST_WIRES)
        return -1;
    Py_INCREF(wanted.report);
    wires[wire_count] = wanted;
    return wire_count++;
}

PyObject *sb_set_tripwire(PyObject *Py_UNUSED(module), PyObject *args)
{
    void *slot;
    wire wanted;
    if (!PyArg_ParseTuple(args, "O&O", as_pointer, &slot, &wanted.report))
        return NULL;
    memcpy((void *)&wanted.function, slot, sizeof wanted.function);
    int number = number_of(wanted);
    if (number < 0)
        return PyErr_Format(PyExc_RuntimeError, "there is no room for another tripwire");
    const char *thunk = &sb_thunks[(size_t)number * THUNK_BYTES];
    return overwrite(slot, (const void *)&thunk, sizeof thunk) ? Py_NewRef(Py_None) : NULL;
}

PyObject *sb_remove_tripwire(PyObject *Py_UNUSED(module), PyObject *args)
{
    void *slot;
    uintptr_t thunk;
    if (!PyArg_ParseTuple(args, "O&", as_pointer, &slot))
        return NULL;
    memcpy(&thunk, slot, sizeof thunk);
    uintptr_t number = (thunk - (uintptr_t)sb_thunks) / THUNK_BYTES;
    if (number >= (uintptr_t)wire_count)
        return PyErr_Format(PyExc_ValueError, "%p has no tripwire", slot);
    const void *function = (const void *)&wires[number].function;
    return overwrite(slot, function, sizeof(void *)) ? Py_NewRef(Py_None) : NULL;
}

typedef uint32_t instruction;

enum {
    BRANCH = 0x14000000,
    BRANCH_DISTANCE = 0x03FFFFFF, /* its bits, which count instructions */
    REACH = 1 << 27,              /* of a branch, in bytes */
    BODY_LENGTH = 15,
    SPARE_BYTES = 1 << 21, /* the detours of the largest library fit this several times */
    SEARCH_STEP = 1 << 16,
};

/* An instruction to replace, and what to run instead. Zeros in the body are padding. */
typedef struct {
    instruction *place, original, body[BODY_LENGTH];
} detour;

static char *spare;

static char *map_at(uintptr_t hint, size_t size, int protection)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    char *start = mmap((void *)hint, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

static void release_spare(void)
{
    if (spare)
        (void)munmap(spare, SPARE_BYTES);
    spare = NULL;
}

/* Linux hands out addresses from the top down. As it loads, OpenBLAS takes tens of megabytes for
   each CPU, so nothing within reach of it may be free afterwards. This holds on to the addresses
   just above those that it will get. */
PyObject *sb_keep_room_for_detours(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args))
{
    release_spare();
    char *below = map_at(0, REACH + SPARE_BYTES, PROT_NONE);
    if (below) {
        (void)munmap(below, REACH);
        spare = below + REACH;
    }
    Py_RETURN_NONE;
}

/* New pages within reach of all from `first` to `last`, or NULL. The search goes upwards, so as
   not to come near the stack. */
static instruction *map_near(uintptr_t first, uintptr_t last, size_t size)
{
    release_spare();
    uintptr_t lowest = last > REACH ? last - REACH - last % SEARCH_STEP + SEARCH_STEP : SEARCH_STEP;
    uintptr_t highest = first + REACH - SEARCH_STEP - size;
    for (uintptr_t hint = lowest; hint <= highest; hint += SEARCH_STEP) {
        char *start = map_at(hint, size, PROT_READ | PROT_WRITE);
        if (!start || (lowest <= (uintptr_t)start && (uintptr_t)start <= highest))
            return (void *)start;
        (void)munmap(start, size);
    }
    return NULL;
}

static instruction branch(const instruction *from, const instruction *to)
{
    return BRANCH | (((uintptr_t)to - (uintptr_t)from) / sizeof *to & BRANCH_DISTANCE);
}

static size_t path_length(const detour *each)
{
    size_t length = 1; /* for the branch back */
    for (int i = 0; i < BODY_LENGTH; i++)
        length += each->body[i] != 0;
    return length;
}

/* The way that each detour takes, one after another. Returns NULL with an exception. */
static instruction *write_paths(const detour *detours, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += path_length(&detours[i]) * sizeof(instruction);
    instruction *paths =
        map_near((uintptr_t)detours[0].place, (uintptr_t)detours[count - 1].place, size);
    if (!paths) {
        PyErr_SetString(PyExc_OSError, "no memory is free near it");
        return NULL;
    }
    instruction *next = paths;
    for (size_t i = 0; i < count; i++, next++) {
        for (int j = 0; j < BODY_LENGTH; j++)
            if (detours[i].body[j])
                *next++ = detours[i].body[j];
        *next = branch(next, detours[i].place + 1);
    }
    __builtin___clear_cache((char *)paths, (char *)next);
    if (protect((char *)paths, size, PROT_READ | PROT_EXEC))
        return paths;
    PyErr_SetFromErrno(PyExc_OSError);
    return NULL;
}

static bool write_detours(const detour *detours, size_t count)
{
    char *first = (char *)detours[0].place;
    size_t extent = (size_t)((char *)(detours[count - 1].place + 1) - first);
    const instruction *path = write_paths(detours, count);
    int protection = path ? unlock(first, extent) : -1;
    if (protection < 0)
        return false;
    for (const detour *each = detours; each < detours + count; path += path_length(each++))
        if (*each->place == each->original) /* or else a jump has taken its place */
            *each->place = branch(each->place, path);
    lock(first, extent, protection);
    return true;
}

PyObject *sb_write_detours(PyObject *Py_UNUSED(module), PyObject *args)
{
    const detour *detours;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(args, "y#", &detours, &size))
        return NULL;
    size_t count = (size_t)size / sizeof *detours;
    return !count || write_detours(detours, count) ? Py_NewRef(Py_None) : NULL;
}

#else

#define UNSUPPORTED(name)                                                                          \
    PyObject *name(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args))                         \
    {                                                                                              \
        return PyErr_Format(PyExc_OSError, "this needs Linux on x86-64 or AArch64");               \
    }
UNSUPPORTED(sb_write_jump)
UNSUPPORTED(sb_write_slot)
UNSUPPORTED(sb_write_detours)
UNSUPPORTED(sb_keep_room_for_detours)
UNSUPPORTED(sb_set_tripwire)
UNSUPPORTED(sb_remove_tripwire)

#endif
