"""Opening a stage, and what it says about itself."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pxr import Sdf, Tf, Usd

from .._library import Error

METADATA_KEY = "sinew"


@contextmanager
def usd_errors(what: str) -> Iterator[None]:
    try:
        yield
    except Tf.ErrorException as cause:
        raise Error(f"{what}: {cause.args[0].commentary.strip()}") from None


def open_stage(file: Path) -> Usd.Stage:
    if not file.is_file():
        raise Error("no such file")
    stage = Usd.Stage.Open(str(file))
    # USD would go on without a missing layer, and so without the geometry or the motion in it.
    for error in stage.GetCompositionErrors():
        if type(error).__name__ in ("ErrorInvalidAssetPath", "ErrorInvalidSublayerPath"):
            raise Error(f"{str(error).strip()} Restore that file, or flatten the stage when exporting")
    return stage


def text_layers(stage: Usd.Stage) -> list[Sdf.Layer]:
    text = Sdf.FileFormat.FindById("usda")
    layers = stage.GetUsedLayers(includeClipLayers=False)
    return [Sdf.Layer.FindOrOpen(layer.identifier) for layer in layers if text.CanRead(layer.realPath)]


def stage_files(stage: Usd.Stage) -> list[Path]:
    names = [stage.GetRootLayer().realPath, *sorted(layer.realPath for layer in stage.GetUsedLayers())]
    for prim in stage.Traverse(Usd.TraverseInstanceProxies()):
        for clip_set in prim.GetMetadata("clips") or {}:
            for clip in Usd.ClipsAPI(prim).ComputeClipAssetPaths(clip_set):
                if not clip.resolvedPath:
                    raise Error(f"the clip {clip.path} of {prim.GetPath()} is missing; restore it")
                names.append(clip.resolvedPath)
    # A layer inside a package is named "package.usdz[layer.usdc]".
    files = [Path(name if Path(name).exists() else name.partition("[")[0]) for name in names if name]
    return list(dict.fromkeys(files))
