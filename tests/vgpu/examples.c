#include "examples.h"

#include <stdio.h>
#include <stdlib.h>

// The narrow inputs are cut from values with other upper bits, which must not matter.
static void print_example(FILE *body, const struct example *example, size_t number) {
    fputs("{ .reg .b16 h, h<4>; .reg .b32 r, r<4>; .reg .b64 x, x<4>; .reg .pred p, q, p<4>;",
          body);
    for (int i = 1; i <= 3; i++) {
        uint64_t input = example->inputs[i - 1];
        fprintf(body, "mov.b64 x%d, %#lx; mov.b64 x, %#lx; mov.b64 {r%d, _}, x;", i, input,
                input ^ 0x5a5a5a5a00000000, i);
        fprintf(body, "mov.b32 r, %#x; mov.b32 {h%d, _}, r; setp.ne.b64 p%d, x%d, 0;",
                (uint32_t)input ^ 0xa5a50000, i, i, i);
    }
    fprintf(body,
            "mov.b16 h, 0; mov.b32 r, 0; mov.b64 x, 0; mov.pred p, 0; mov.pred q, 0;\n%s;\n"
            "cvt.u64.u16 x1, h; cvt.u64.u32 x2, r; or.b64 x, x, x1; or.b64 x, x, x2;"
            "@p or.b64 x, x, 1; @q or.b64 x, x, 2; st.b64 [%%out+%zu], x; }",
            example->text, number * sizeof(uint64_t));
}

void check_examples(const struct example examples[], size_t count) {
    char *text;
    size_t size;
    FILE *body = open_memstream(&text, &size);
    for (size_t i = 0; i < count; i++) print_example(body, &examples[i], i);
    fclose(body);
    const uint64_t *results = RUN_KERNEL(.body = text);
    free(text);
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++) {
        const struct example *example = &examples[i];
        if (results[i] == example->expected) continue;
        printf("%s of %#lx, %#lx, %#lx gives %#lx, not %#lx\n", example->text, example->inputs[0],
               example->inputs[1], example->inputs[2], results[i], example->expected);
        wrong++;
    }
    CHECK_EQ(wrong, 0);
}
