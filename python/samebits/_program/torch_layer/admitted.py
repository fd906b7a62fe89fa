"""The kernels of PyTorch's own that may run, because their definitions leave no bit open.

Views are admitted too. No kernel that adds or multiplies floating-point numbers is here.
"""

import math
from typing import Any

import torch
from torch import Tensor

from ..._locks import no_fork
from . import bridge
from .context import Arguments, Keywords, Operation, require_subnormals
from .rehearsal import base_name


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


ALLOCATIONS = _names("empty empty_like empty_permuted empty_strided new_empty new_empty_strided")

# These read no value, or change only how a tensor is seen.
BOOKKEEPING = _names("""
    _assert_tensor_metadata _has_same_storage_numel _lazy_clone _pin_memory _resize_output
    _unsafe_view as_strided dense_dim detach is_pinned is_same_size is_set_to lift lift_fresh
    record_stream resize resize_as set sparse_dim squeeze t transpose unsafe_split
    unsafe_split_with_sizes unsqueeze _fused_sdp_choice _nested_tensor_from_mask_left_aligned
""")

_MOVES = _names("""
    _chunk_cat _cudnn_rnn_flatten_weight _efficientzerotensor _local_scalar_dense
    _new_zeros_with_same_feature_meta _pack_padded_sequence _reshape_copy _stack _unsafe_index
    alias_copy as_strided_copy as_strided_scatter block_diag cat channel_shuffle clone complex
    detach_copy diag_embed diagonal_backward diagonal_copy diagonal_scatter embedding expand_copy
    eye flip from_file gather im2col index index_select lift_fresh_copy masked_scatter
    masked_scatter_backward masked_select narrow_copy native_channel_shuffle new_ones new_zeros
    ones ones_like permute_copy pixel_shuffle pixel_unshuffle reflection_pad1d reflection_pad2d
    reflection_pad3d repeat replication_pad1d replication_pad2d replication_pad3d roll rot90
    select_backward select_copy select_scatter slice_backward slice_copy slice_scatter split_copy
    split_with_sizes_copy squeeze_copy stack t_copy take transpose_copy tril triu unbind_copy
    unfold_copy unsqueeze_copy view_copy zero zeros zeros_like _conj_physical conj_physical
    _conj_copy _neg_view_copy _reshape_alias_copy view_as_complex_copy view_as_real_copy
""")

# These move values too, and convert a number to the tensor's dtype.
_FILLS = _names("""
    constant_pad_nd fill full full_like index_fill masked_fill new_full scalar_tensor where
""")

_RELATIONS = _names("eq ge gt le lt ne")

# These compare and select. Among equal values, each takes the first, or cummax and cummin the last.
_SELECTIONS = _names("""
    _assert_async adaptive_max_pool2d adaptive_max_pool3d all any argmax argmin bucketize
    count_nonzero cummax cummin _cummax_helper _cummin_helper equal heaviside isin isinf isnan
    isneginf isposinf logical_and logical_not logical_or logical_xor max_pool2d_with_indices
    max_pool3d_with_indices nonzero nonzero_static searchsorted sign signbit unique_consecutive
    unique_dim_consecutive
""")

# These may run if no tensor holds floating-point numbers. Integer tensors alone are no reason to
# admit a kernel: some saturate, or pack their results, in a way that suits the CPU. Where an
# operation has a definition, its kernel serves integers unless the definition does.
_ON_INTEGERS = _names("""
    __ilshift__ __irshift__ __lshift__ __rshift__ bitwise_and bitwise_left_shift bitwise_not
    bitwise_or bitwise_right_shift bitwise_xor gcd lcm _add_relu _aminmax hash_tensor
    repeat_interleave tril_indices triu_indices _is_all_true _is_any_true _linalg_check_errors
    _functional_assert_async _fw_primal_copy _make_dual_copy _philox_key_fold_in _philox_key_split
    _coalesce _coalesced _convert_indices_from_coo_to_csr _convert_indices_from_csr_to_coo _dimI
    _dimV _indices_copy _nnz _spdiags _sparse_addmm _sparse_broadcast_to_copy
    _sparse_compressed_tensor_with_dims _sparse_coo_tensor_with_dims
    _sparse_coo_tensor_with_dims_and_tensors _sparse_csr_prod _sparse_csr_sum _sparse_sum _to_dense
    _to_sparse _to_sparse_bsc _to_sparse_bsr _to_sparse_csc _to_sparse_csr
    _validate_compressed_sparse_indices _values_copy ccol_indices_copy col_indices_copy
    copy_sparse_to_sparse crow_indices_copy hspmm indices_copy is_coalesced resize_as_sparse
    row_indices_copy sparse_compressed_tensor sparse_coo_tensor sparse_mask sparse_resize
    sparse_resize_and_clear values_copy to_padded_tensor _jagged_to_padded_dense_forward
    _padded_dense_to_jagged_forward
""")


def on_integers(operation: Operation) -> bool:
    if operation.namespace == "aten":
        name = base_name(operation)
        return name in _ON_INTEGERS or name.startswith("_nested_")  # those are moves and sizes
    return operation.namespace == "prim"


def _narrowed(value: Any, dtype: torch.dtype) -> Any:
    if isinstance(value, Tensor) and value.dtype == torch.float64 and not value.ndim:
        return bridge.cast(value, dtype)
    if isinstance(value, float) and math.isfinite(nearest := bridge.rounded(value, dtype)):
        return nearest
    return value  # PyTorch may refuse one that overflows


def with_numbers_rounded(args: Arguments, kwargs: Keywords) -> Arguments:
    """PyTorch takes a double to 16 bits by way of float32 on some machines, which rounds twice."""
    tensors = [a for a in args if isinstance(a, Tensor) and a.is_floating_point()]
    leader = next((t for t in tensors if t.ndim), tensors[0] if tensors else None)
    dtype = kwargs.get("dtype") or (torch.get_default_dtype() if leader is None else leader.dtype)
    if dtype not in bridge.NARROW or (leader is not None and not leader.ndim and len(tensors) > 1):
        return args
    return tuple(_narrowed(value, dtype) for value in args)


def in_order(operation: Operation, *args: Any, **kwargs: Any) -> Any:
    """Of several writes to one place, the last wins. Without the flag, threads would race."""
    with no_fork:  # and no other thread, while the flag is not the program's own
        if torch.are_deterministic_algorithms_enabled():
            return operation(*args, **kwargs)
        warn_only = torch.is_deterministic_algorithms_warn_only_enabled()
        torch._C._set_deterministic_algorithms(True, warn_only=True)
        try:
            return operation(*args, **kwargs)
        finally:
            torch._C._set_deterministic_algorithms(False, warn_only=warn_only)


def route(operation: Operation) -> Any:
    """A function of (args, kwargs), or None if the kernel is not admitted."""
    name, kernel = base_name(operation), operation._op
    is_aten = operation.namespace == "aten"
    is_move = is_aten and (operation.is_view or name in ALLOCATIONS | BOOKKEEPING | _MOVES)
    if is_move or operation.namespace == "profiler":
        return lambda args, kwargs: kernel(*args, **kwargs)
    if not is_aten or name not in _FILLS | _RELATIONS | _SELECTIONS:
        return None

    def run(args: Arguments, kwargs: Keywords) -> Any:
        if name not in _FILLS:
            require_subnormals(operation, args)
        if name not in _SELECTIONS:
            args = with_numbers_rounded(args, kwargs)
        return kernel(*args, **kwargs)

    return run
