"""The loaded library: its structs, signatures, errors and handles."""

from __future__ import annotations

import ctypes
import numbers
import threading
import weakref
from collections.abc import Sequence
from ctypes import c_bool, c_char_p, c_double, c_int32, c_size_t, c_uint32, c_void_p
from pathlib import Path

INVALID_ARGUMENT = 1


class Error(Exception):
    """A failed call, which has changed nothing. `status` is the C ABI's."""

    def __init__(self, message: str, status: int = INVALID_ARGUMENT) -> None:
        super().__init__(message)
        self.status = status


class PointsView(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("count", c_size_t), ("stride", c_size_t), ("precision", c_uint32))


class ParamInfo(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("help", c_char_p),
        ("section", c_char_p),
        ("unit", c_char_p),
        ("default_text", c_char_p),
        ("choices", c_char_p),
        ("default_value", c_double * 3),
        ("min", c_double),
        ("max", c_double),
        ("value_type", c_uint32),
        ("paintable", c_bool),
        ("animatable", c_bool),
    )


class GeometryInfo(ctypes.Structure):
    _fields_ = (
        ("point_count", c_size_t),
        ("primitive_count", c_size_t),
        ("index_count", c_size_t),
        ("attribute_count", c_size_t),
        ("primitive", c_uint32),
    )


class AttributeInfo(ctypes.Structure):
    _fields_ = (("width", c_size_t), ("domain", c_uint32))


class LayerInfo(ctypes.Structure):
    _fields_ = (
        ("point_count", c_size_t),
        ("node_count", c_size_t),
        ("tet_count", c_size_t),
        ("attachment_count", c_size_t),
        ("substeps", c_size_t),
        ("element_size", c_double),
    )


class TimelineInfo(ctypes.Structure):
    _fields_ = (("frame", c_double), ("cached_frames", c_size_t), ("cached_bytes", c_size_t))


class Range(ctypes.Structure):
    _fields_ = (("first", c_size_t), ("count", c_size_t))


class DodgeInput(ctypes.Structure):
    _fields_ = (
        ("points", ctypes.POINTER(PointsView)),
        ("collider", ctypes.POINTER(PointsView)),
        ("skin", ctypes.POINTER(PointsView)),
        ("tangents", ctypes.POINTER(PointsView)),
        ("curves", ctypes.POINTER(Range)),
        ("frame", ctypes.POINTER(c_double)),
    )


class GuideDeformInfo(ctypes.Structure):
    _fields_ = (("point_count", c_size_t), ("curve_count", c_size_t))


LogCallback = ctypes.CFUNCTYPE(None, c_void_p, c_char_p)
ProgressCallback = ctypes.CFUNCTYPE(None, c_void_p, c_char_p, c_double)
CancelCallback = ctypes.CFUNCTYPE(c_int32, c_void_p)


class Callbacks(ctypes.Structure):
    _fields_ = (("log", LogCallback), ("progress", ProgressCallback), ("cancel", CancelCallback), ("user", c_void_p))


# One letter an argument: pointer, size_t, uint32_t or double. A test holds this against the header.
SIGNATURES = {
    "context_new": "pp",
    "context_set_callbacks": "pp",
    "context_free": "p",
    "params_new": "pp",
    "params_set": "ppd",
    "params_set_vector": "ppp",
    "params_set_for_part": "pppd",
    "params_set_names": "pppps",
    "params_set_text": "ppp",
    "params_set_geometry": "ppp",
    "params_free": "p",
    "param_count": "pp",
    "param_describe": "psdp",
    "geometry_new_mesh": "ppspsup",
    "geometry_new_curves": "ppsp",
    "geometry_new_tets": "ppsp",
    "geometry_set_numbers": "puppss",
    "geometry_set_text": "puppsps",
    "geometry_get_info": "pp",
    "geometry_get_points": "pp",
    "geometry_get_indices": "pps",
    "geometry_get_counts": "pps",
    "geometry_free": "p",
    "attribute_get_info": "psp",
    "attribute_get_names": "pspsp",
    "attribute_get_values": "psps",
    "collider_new": "pppp",
    "collider_move": "pp",
    "collider_free": "p",
    "layer_new": "pppspp",
    "layer_set": "pp",
    "layer_get_info": "pp",
    "layer_get_points": "pp",
    "layer_get_report": "ppsp",
    "layer_get_warnings": "ppsp",
    "layer_new_geometry": "ppp",
    "layer_new_surface": "pp",
    "layer_free": "p",
    "rider_new": "ppp",
    "rider_get_points": "pp",
    "rider_free": "p",
    "simulation_new": "ppspspp",
    "simulation_step": "pd",
    "simulation_settle": "p",
    "simulation_save": "ppsp",
    "simulation_restore": "pps",
    "simulation_free": "p",
    "timeline_new": "ppp",
    "timeline_seek": "pdp",
    "timeline_step": "pd",
    "timeline_forget": "pd",
    "timeline_restore": "pdps",
    "timeline_get_info": "pp",
    "timeline_free": "p",
    "guide_deform_new": "pppppp",
    "guide_deform_apply": "pppp",
    "guide_deform_get_info": "ppp",
    "guide_deform_get_report": "ppsp",
    "guide_deform_get_transformed": "ppsp",
    "guide_deform_get_list": "pppsp",
    "guide_deform_add_weights": "pp",
    "guide_deform_save": "ppsp",
    "guide_deform_load": "ppsp",
    "guide_deform_free": "p",
    "guide_pose_new": "pppp",
    "guide_pose_get_points": "ppp",
    "guide_pose_get_attribute": "ppppspp",
    "guide_pose_free": "p",
    "dodge_new": "pppppp",
    "dodge_set": "pp",
    "dodge_forget": "p",
    "dodge_apply": "ppppp",
    "dodge_save": "ppsp",
    "dodge_restore": "pps",
    "dodge_new_geometry": "ppp",
    "dodge_free": "p",
}


def _load() -> ctypes.CDLL:
    folder = Path(__file__).parent / "_native"
    file = next((file for file in folder.glob("*") if file.suffix in (".so", ".dylib", ".dll")), None)
    if file is None:
        raise ImportError(f"Sinew's compiled library is not in {folder}; install the package with pip")
    loaded = ctypes.CDLL(str(file))
    types = {"p": c_void_p, "s": c_size_t, "u": c_uint32, "d": c_double}
    for name, letters in SIGNATURES.items():
        getattr(loaded, f"sinew_{name}").argtypes = [types[letter] for letter in letters]
    loaded.sinew_kind_name.argtypes = [c_size_t]
    loaded.sinew_last_error.restype = loaded.sinew_version.restype = loaded.sinew_kind_name.restype = c_char_p
    return loaded


library = _load()


class _ThreadState(threading.local):
    #: What a callback raised during the current call. It cannot pass through C, so it waits here.
    raised: BaseException | None = None


thread_state = _ThreadState()


def encode(text: str) -> bytes:
    if "\0" in text:
        raise Error(f"the name {text!r} holds a NUL character")
    return text.encode(errors="backslashreplace")


def call(name: str, *arguments: object) -> None:
    """Call `sinew_<name>`, with text encoded and structs by reference, and raise if it fails."""
    converted = [
        encode(value)
        if isinstance(value, str)
        else ctypes.byref(value)
        if isinstance(value, ctypes.Structure)
        else value
        for value in arguments
    ]
    status = getattr(library, f"sinew_{name}")(*converted)
    raised, thread_state.raised = thread_state.raised, None
    if raised is not None:
        raise raised
    if status != 0:
        raise Error(library.sinew_last_error().decode(), status)


def call_for_bytes(name: str, *arguments: object) -> bytes:
    """Call a function whose last arguments are a buffer, its capacity and the size."""
    size = c_size_t()
    call(name, *arguments, None, 0, ctypes.byref(size))
    buffer = ctypes.create_string_buffer(size.value)
    call(name, *arguments, buffer, size.value, ctypes.byref(size))
    return buffer.raw[: size.value]


def call_for_lines(name: str, handle: Handle) -> list[str]:
    return call_for_bytes(name, handle)[:-1].decode().splitlines()


def as_number(value: object, name: str) -> float:
    if not isinstance(value, numbers.Real):
        raise Error(f"'{name}' must be a number, not {type(value).__name__}")
    return float(value)


def as_saved(saved: object, name: str) -> bytes:
    if not isinstance(saved, bytes | bytearray | memoryview):
        raise Error(f"'{name}' must be the bytes that save() returned, not {type(saved).__name__}")
    return bytes(saved)


def text_array(texts: Sequence[str]) -> tuple[object, int]:
    """The pointer and count of a C array of strings."""
    return (c_char_p * len(texts))(*map(encode, texts)), len(texts)


class Handle:
    """Owns what `sinew_<maker>` makes, and frees it when it is no longer used."""

    def __init__(self, kind: str, maker: str, *arguments: object) -> None:
        self._as_parameter_ = c_void_p()
        # At exit another thread may still be in a call, and the process's memory goes anyway.
        weakref.finalize(self, getattr(library, f"sinew_{kind}_free"), self._as_parameter_).atexit = False
        call(maker, *arguments, ctypes.byref(self._as_parameter_))


def handle_array(handles: Sequence[Handle]) -> tuple[object, int]:
    """The pointer and count of a C array. The caller keeps `handles` alive."""
    return (c_void_p * len(handles))(*(handle._as_parameter_ for handle in handles)), len(handles)
