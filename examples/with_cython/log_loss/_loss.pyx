cimport samebits


def log_loss(const double[:] logits, const unsigned char[:] labels):
    """Σ log(1 + exp(∓logit)). Each term is rounded, and then only the sum."""
    cdef samebits.sb_acc total
    cdef Py_ssize_t i
    if len(logits) != len(labels):
        raise ValueError("logits and labels differ in length")

    with nogil:
        samebits.sb_acc_init(&total)
        for i in range(logits.shape[0]):
            margin = logits[i] if labels[i] else -logits[i]
            samebits.sb_acc_add(&total, samebits.sb_softplus_f64(-margin))
    return samebits.sb_acc_round_f64(&total)
