/* Maps the pages of the library's constants, when it is loaded and after each fork.

   With AVX-512, a compiler may load a constant under a mask. If the mask is empty and the page is
   not yet mapped, the CPU takes a slow way round the fault, and so the page never gets mapped. On a
   Zen 5, one such load can make a whole matrix product take nearly three times as long.

   Nothing refers to this file, so a static link leaves it out, and spares the program's pages. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for dl_iterate_phdr */

#include <pthread.h>

#if defined(__x86_64__) && defined(__linux__)

#include <link.h>
#include <stdint.h>

enum { PAGE_BYTES = 4096 };

static const char any_constant = 1;
static uintptr_t segment_start, segment_end; /* of the one that holds the constants */

static int find_segment(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &library->dlpi_phdr[i];
        const uintptr_t start = library->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (uintptr_t)&any_constant - start < segment->p_filesz) {
            segment_start = start;
            segment_end = start + segment->p_filesz;
            return 1;
        }
    }
    return 0;
}

/* What it reads may lie between two objects. */
__attribute__((no_sanitize("address"))) static void read_each_page(void)
{
    for (uintptr_t page = segment_start & -(uintptr_t)PAGE_BYTES; page < segment_end;
         page += PAGE_BYTES)
        (void)*(const volatile char *)page; /* NOLINT(performance-no-int-to-ptr) */
}

__attribute__((constructor)) static void map_constant_pages(void)
{
    dl_iterate_phdr(find_segment, NULL);
    read_each_page();
    (void)pthread_atfork(NULL, NULL, read_each_page); /* a child starts with none of them */
}

#endif
