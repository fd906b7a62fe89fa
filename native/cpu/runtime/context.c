#include "context.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

#include <samebits/arith/integer.h>

#include "fp_mode.h"
#include "helper.h"
#include "threads.h"
#include "watch.h"

enum {
    MOST_THREADS = 1024,
    SMALL_WORKSPACE_BYTES = 5 << 10 /* five buffers of 128 doubles; it lies on the stack */
};

/* Where a workspace lies. */
typedef struct {
    char *start;
    size_t size;
    void *allocation; /* null unless it is on the heap */
} memory;

typedef struct {
    sb_task *task;
    void *job;
    sb_i64 count, chunk, chunks;
    _Atomic sb_i64 next;
    sb_watch *watch;
} step;

/* A helper, with what it works on. */
typedef struct member {
    sb_helper helper;
    memory workspace;
    step *step;
    struct member *next;
} member;

struct sb_context {
    memory workspace;
    size_t reserved; /* bytes, for the steps to come */
    member *team;
    bool lost_work; /* in the child of a fork, where a helper's chunk stays unfinished */
};

/* aligned_alloc would take several times as long as malloc. And glibc does not give it a freed
   block of the same size, so a process's first calls would each fault in a new workspace. */
static bool grow(memory *workspace, size_t size)
{
    if (size <= workspace->size)
        return true;
    int saved_errno = errno;
    char *allocation = malloc(size + SB_WORKSPACE_ALIGNMENT - 1);
    if (allocation) {
        free(workspace->allocation);
        size_t skipped = -(uintptr_t)allocation % SB_WORKSPACE_ALIGNMENT;
        *workspace = (memory){allocation + skipped, size, allocation};
    }
    errno = saved_errno;
    return allocation != NULL;
}

bool sb_reserve(sb_context *context, sb_workspace measured)
{
    if (!grow(&context->workspace, measured.used))
        return false;
    context->reserved = measured.used;
    return true;
}

__attribute__((noinline)) static void run_guarded(sb_task *task, void *job, sb_workspace space,
                                                  sb_i64 start, sb_i64 end)
{
    sb_fp_mode saved = sb_set_default_fp_mode();
    sb_task *volatile opaque = task; /* so that it cannot be inlined */
    opaque(job, space, start, end);
    sb_restore_fp_mode(saved);
}

void sb_run_alone(sb_task *task, void *job, sb_i64 count)
{
    run_guarded(task, job, (sb_workspace){0}, 0, count);
}

static void take_chunks(step *work, const memory *workspace)
{
    for (sb_i64 i = work->next++; i < work->chunks && !sb_is_stopped(); i = work->next++) {
        sb_i64 start = i * work->chunk;
        run_guarded(work->task, work->job, (sb_workspace){workspace->start, 0}, start,
                    start + sb_lesser(work->chunk, work->count - start));
    }
}

static void help(void *argument)
{
    member *self = argument;
    if (sb_follow_watch(self->step->watch))
        take_chunks(self->step, &self->workspace);
}

/* Null if the system refuses the memory or the thread. */
static member *new_member(size_t workspace_bytes)
{
    member *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    if (grow(&made->workspace, workspace_bytes) && sb_start_helper(&made->helper, help, made))
        return made;
    free(made->workspace.allocation);
    free(made);
    return NULL;
}

/* Sets the first of the team to work, and adds to it if need be. Returns how many it got. */
static sb_i64 send_helpers(sb_context *context, step *work, sb_i64 wanted)
{
    sb_i64 sent = 0;
    for (member **place = &context->team; sent < wanted; place = &(*place)->next, sent++) {
        if (!*place)
            *place = new_member(context->reserved);
        if (!*place || !grow(&(*place)->workspace, context->reserved))
            break;
        (*place)->step = work;
        sb_send_helper(&(*place)->helper);
    }
    return sent;
}

static void share_step(sb_context *context, step *work)
{
    int saved_errno = errno;
    sb_i64 threads = sb_lesser(sb_private_threads(), MOST_THREADS);
    sb_i64 wanted = work->watch ? sb_lesser(threads, work->count / work->chunk) - 1 : 0;
    sb_i64 sent = send_helpers(context, work, wanted);
    take_chunks(work, &context->workspace);
    for (member *one = context->team; one && sent; one = one->next, sent--)
        context->lost_work |= !sb_recall_helper(&one->helper);
    if (context->lost_work)
        sb_set_stopped(true);
    errno = saved_errno;
}

void sb_run_chunks(sb_context *context, sb_task *task, void *job, sb_i64 count, sb_i64 chunk)
{
    if (count > chunk) {
        step work = {task, job, count, chunk, sb_divide_up(count, chunk), 0, sb_current_watch()};
        share_step(context, &work);
    } else if (count) {
        run_guarded(task, job, (sb_workspace){context->workspace.start, 0}, 0, count);
    }
}

static void release(sb_context *context)
{
    int saved_errno = errno;
    for (member *one = context->team; one; one = one->next)
        sb_dismiss_helper(&one->helper);
    while (context->team) {
        member *one = context->team;
        context->team = one->next;
        sb_join_helper(&one->helper);
        free(one->workspace.allocation);
        free(one);
    }
    free(context->workspace.allocation);
    if (context->lost_work)
        sb_set_stopped(false);
    errno = saved_errno;
}

bool sb_with_context(sb_driver *driver, const void *arguments)
{
    _Alignas(SB_WORKSPACE_ALIGNMENT) char small[SMALL_WORKSPACE_BYTES];
    sb_context context = {.workspace = {small, sizeof small, NULL}};
    bool done = driver(&context, arguments);
    if (context.team || context.workspace.allocation)
        release(&context);
    SB_MARK_USABLE(small, sizeof small);
    return done && !context.lost_work;
}
