// Images: PTX as programs give it, and several texts of it that the driver has linked.
#include <stdio.h>
#include <stdlib.h>

#include "base/message.h"
#include "vgpu/driver/kernel.h"
#include "vgpu/names.h"

// A linked image is this mark and then its texts, each with its NUL, and then an empty text.
static const char LINKED_MARK[] = "\177Linked PTX";

struct CUlinkState_st {
    struct handle handle;
    struct error_log log;
    VECTOR(char) image;
};

struct error_log find_error_log(unsigned option_count, const CUjit_option *options, void **values) {
    struct error_log log = {0};
    for (unsigned i = 0; i < option_count; i++) {
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER) log.text = values[i];
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) log.size = &values[i];
    }
    return log.size && *log.size ? log : (struct error_log){0};
}

static void explain_refusal(struct error_log log, const char *reason) {
    if (!log.text) {
        warn_user("virtual GPU: %s", reason);
        return;
    }
    snprintf(log.text, (unsigned)(uintptr_t)*log.size, "virtual GPU: %s", reason);
    *log.size = (void *)strlen(log.text);
}

static const char *refusal_of_binary(const char *image) {
    if (!strncmp(image, "\177ELF", 4)) return "the image is a cubin, and only PTX can be run";
    if (!strncmp(image, "\x50\xed\x55\xba", 4) || !strncmp(image, "\xb1\x43\x62\x46", 4))
        return "the image is a fat binary, and only PTX can be run";
    return strncmp(image, "BC\xc0\xde", 4) ? NULL
                                           : "the image is LLVM bitcode, and only PTX can be run";
}

static struct module *load_texts(const char *image, struct load_error *error) {
    VECTOR(const char *) texts = {0};
    if (!strcmp(image, LINKED_MARK))
        for (const char *text = image + sizeof LINKED_MARK; *text; text += strlen(text) + 1)
            VECTOR_PUSH(texts, text);
    else
        VECTOR_PUSH(texts, image);
    FOR_EACH (text, texts) {
        if (strstr(*text, "_Z")) prepare_to_demangle();
    }
    struct module *module = module_load(texts.at, texts.count, &current_context()->memory,
                                        &driver_settings.model, error);
    free((void *)texts.at);
    return module;
}

CUresult decode_image(const char *image, struct error_log log, struct module **decoded) {
    if (refusal_of_binary(image)) {
        explain_refusal(log, refusal_of_binary(image));
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    }
    struct load_error error;
    pthread_mutex_unlock(&driver_lock);
    *decoded = load_texts(image, &error);
    pthread_mutex_lock(&driver_lock);
    if (*decoded) return CUDA_SUCCESS;
    explain_refusal(log, error.text);
    return error.kind == LOAD_TOO_NEW         ? CUDA_ERROR_UNSUPPORTED_PTX_VERSION
           : error.kind == LOAD_OUT_OF_MEMORY ? CUDA_ERROR_OUT_OF_MEMORY
                                              : CUDA_ERROR_INVALID_PTX;
}

// The count of the image leaves out the empty text at its end.
static void append_text(CUlinkState link, const char *text, size_t length) {
    VECTOR_RESERVE(link->image, link->image.count + length + 2);
    memcpy(link->image.at + link->image.count, text, length);
    link->image.count += length + 1;
    memset(link->image.at + link->image.count - 1, 0, 2);
}

CUresult cuLinkCreate_v2(unsigned option_count, CUjit_option *options, void **values,
                         CUlinkState *link) {
    ENTER(NEED_CONTEXT);
    if (!link || (option_count && (!options || !values))) return CUDA_ERROR_INVALID_VALUE;
    // The program may print its logs whatever happens.
    for (unsigned i = 0; i < option_count; i++)
        if ((options[i] == CU_JIT_INFO_LOG_BUFFER || options[i] == CU_JIT_ERROR_LOG_BUFFER) &&
            values[i])
            *(char *)values[i] = '\0';
    *link = NEW(struct CUlinkState_st);
    (*link)->log = find_error_log(option_count, options, values);
    append_text(*link, LINKED_MARK, strlen(LINKED_MARK));
    handle_open(&(*link)->handle, HANDLE_LINK);
    return CUDA_SUCCESS;
}

CUresult cuLinkAddData_v2(CUlinkState link, CUjitInputType type, void *data, size_t size,
                          UNUSED const char *name, UNUSED unsigned option_count,
                          UNUSED CUjit_option *options, UNUSED void **values) {
    ENTER(NEED_CONTEXT);
    if (!handle_is_open(link, HANDLE_LINK)) return CUDA_ERROR_INVALID_HANDLE;
    if (!data || !strnlen(data, size)) return CUDA_ERROR_INVALID_VALUE;
    if (type != CU_JIT_INPUT_PTX) {
        explain_refusal(link->log, "only PTX can be linked");
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    }
    append_text(link, data, strnlen(data, size));
    return CUDA_SUCCESS;
}

// Decoding is what finds the errors. Each load then decodes the image for itself.
CUresult cuLinkComplete(CUlinkState link, void **image, size_t *size) {
    ENTER(NEED_CONTEXT);
    if (!handle_is_open(link, HANDLE_LINK)) return CUDA_ERROR_INVALID_HANDLE;
    if (!image) return CUDA_ERROR_INVALID_VALUE;
    struct module *decoded;
    TRY(decode_image(link->image.at, link->log, &decoded));
    module_free(decoded);
    *image = link->image.at;
    if (size) *size = link->image.count + 1;
    return CUDA_SUCCESS;
}

CUresult cuLinkDestroy(CUlinkState link) {
    ENTER(NEED_INIT);
    if (!handle_is_open(link, HANDLE_LINK)) return CUDA_ERROR_INVALID_HANDLE;
    handle_close(&link->handle);
    free(link->image.at);
    free(link);
    return CUDA_SUCCESS;
}

// libgomp's plugin insists on the first versions of these two, though it calls the second.
__typeof__(cuLinkCreate) cuLinkCreate __attribute__((alias("cuLinkCreate_v2")));
__typeof__(cuLinkAddData) cuLinkAddData __attribute__((alias("cuLinkAddData_v2")));
