"""Names the kinds of file that users may well hand over, and that a command does not read."""

import itertools
import pickletools
import re

# The length of a header, in eight bytes, and then its JSON.
_SAFETENSORS = re.compile(rb'(?s).{4}\0{4}\{\s*["}]')
_PICKLE = re.compile(rb"\x80[\x02-\x05]")
_NETCDF_3 = re.compile(rb"CDF[\x01\x02\x05]")
_GZIP = b"\x1f\x8b\x08"
_OPCODES_READ = 3  # other data can start with those two bytes


def _is_pickle(head: bytes) -> bool:
    if not _PICKLE.match(head):
        return False
    try:
        list(itertools.islice(pickletools.genops(head), _OPCODES_READ))
    except ValueError:
        return False
    return True


def is_safetensors(head: bytes) -> bool:
    return bool(_SAFETENSORS.match(head))


def foreign_cause(head: bytes) -> str | None:
    """Why a file with these first bytes cannot be used, if they tell."""
    if is_safetensors(head):
        return "it is a safetensors file"
    if _NETCDF_3.match(head):
        return "it is in the classic netCDF format: convert it with `nccopy -k netCDF-4`"
    if head.startswith(_GZIP):
        return "it is compressed: unpack it with gunzip"
    if _is_pickle(head):
        return "it is a pickle, which samebits never loads"
    return None
