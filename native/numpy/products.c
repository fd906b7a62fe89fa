/* The loops of matmul, matvec, vecmat and vecdot. NumPy gives each call whole matrices. */
#include "loops.h"

#include <fenv.h>
#include <stdlib.h>

/* The steps are in bytes. */
typedef struct {
    char *first;
    ptrdiff_t rows, columns, row_step, column_step;
} matrix;

static inline bool matrix_holds_any(const item_format *format, int sought, matrix x)
{
    if (x.columns == 1 || x.row_step == x.columns * x.column_step) {
        ptrdiff_t step = x.columns == 1 ? x.row_step : x.column_step;
        return holds_any(format, sought, (items){x.first, step, x.rows * x.columns});
    }
    for (ptrdiff_t i = 0; i < x.rows; i++)
        if (holds_any(format, sought, (items){x.first + i * x.row_step, x.column_step, x.columns}))
            return true;
    return false;
}

static bool is_new(const item_format *format, int sought, matrix a, matrix b, matrix out)
{
    return matrix_holds_any(format, sought, out) && !matrix_holds_any(format, sought, a) &&
           !matrix_holds_any(format, sought, b);
}

static void raise_flags(const item_format *format, matrix a, matrix b, matrix out)
{
    if (!matrix_holds_any(format, NOT_FINITE, out))
        return;
    if (is_new(format, NANS, a, b, out))
        (void)feraiseexcept(FE_INVALID);
    if (is_new(format, NOT_FINITE, a, b, out))
        (void)feraiseexcept(FE_OVERFLOW);
}

static sb_status multiply(const loop *self, matrix a, matrix b, matrix out)
{
    sb_dtype dtype = self->format->dtype;
    ptrdiff_t bytes = self->format->bytes;
    if (out.rows == 1 && out.columns == 1)
        return sb_dot(self->method, (size_t)a.columns, dtype, a.first, a.column_step / bytes,
                      b.first, b.row_step / bytes, dtype, out.first);
    return sb_matmul(self->method, (size_t)out.rows, (size_t)out.columns, (size_t)a.columns, dtype,
                     a.first, a.row_step / bytes, a.column_step / bytes, b.first,
                     b.row_step / bytes, b.column_step / bytes, dtype, out.first,
                     out.row_step / bytes, out.column_step / bytes);
}

/* NumPy can prove that interleaved arrays are apart, where sb_matmul cannot. */
static sb_status multiply_apart(const loop *self, matrix a, matrix b, matrix out)
{
    const item_format *format = self->format;
    char *next = malloc((size_t)(out.rows * out.columns * format->bytes));
    matrix apart = {next, out.rows, out.columns, out.columns * format->bytes, format->bytes};
    sb_status status = next ? multiply(self, a, b, apart) : SB_ERROR_MEMORY;
    for (ptrdiff_t i = 0; i < out.rows && !status; i++)
        for (ptrdiff_t j = 0; j < out.columns; j++, next += format->bytes)
            write_item(format, out.first + i * out.row_step + j * out.column_step,
                       read_item(format, next));
    free(apart.first);
    return status;
}

/* The lengths are the stack's, then the rows, terms and columns. The steps are the three along the
   stack, then each operand's own. A vector leaves out what it does not have. */
void sb_product_loop(const loop *self, loop_call call)
{
    const npy_intp *length = &call.lengths[1], *step = &call.steps[3];
    matrix a, b, out;
    a.rows = out.rows = self->has_rows ? *length++ : 1;
    a.columns = b.rows = *length++;
    b.columns = out.columns = self->has_columns ? *length : 1;
    a.row_step = self->has_rows ? *step++ : 0;
    a.column_step = *step++;
    b.row_step = *step++;
    b.column_step = self->has_columns ? *step++ : 0;
    out.row_step = self->has_rows ? *step++ : 0;
    out.column_step = self->has_columns ? *step : 0;

    for (ptrdiff_t i = 0; i < call.lengths[0]; i++) {
        a.first = call.operands[0] + i * call.steps[0];
        b.first = call.operands[1] + i * call.steps[1];
        out.first = call.operands[2] + i * call.steps[2];
        sb_status status = multiply(self, a, b, out);
        if (status == SB_ERROR_OVERLAP)
            status = multiply_apart(self, a, b, out);
        if (status) {
            sb_fail_loop(status);
            return;
        }
        raise_flags(self->format, a, b, out);
    }
}
