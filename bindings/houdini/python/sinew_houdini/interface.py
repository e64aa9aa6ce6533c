"""Parameter templates, made from the library's table."""

import itertools
from collections.abc import Iterable, Sequence

import hou

import sinew

_LENGTH = "scene units"
_LARGEST_INT = 2**31 - 1
_WIDEST_SLIDER = 180
_FRAMES_ON_SLIDER = 240


def folder(label: str, templates: Iterable[hou.ParmTemplate]) -> hou.ParmTemplate:
    return hou.FolderParmTemplate(f"{label.lower().replace(' ', '_')}_folder", label, list(templates))


def sections(parameters: Iterable[sinew.Parameter]) -> list[hou.ParmTemplate]:
    """A tab for each of the table's sections."""
    return [folder(name, templates(rows)) for name, rows in itertools.groupby(parameters, lambda row: row.section)]


def templates(parameters: Iterable[sinew.Parameter], prefix: str = "") -> list[hou.ParmTemplate]:
    return [_template(entry, prefix + entry.name) for entry in parameters]


def optional_templates(parameters: Iterable[sinew.Parameter]) -> list[hou.ParmTemplate]:
    """Each behind a toggle, so that a node leaves alone what was painted or set before it."""
    result: list[hou.ParmTemplate] = []
    for entry in parameters:
        switch, template = f"set_{entry.name}", _template(entry, entry.name)
        template.setConditional(hou.parmCondType.DisableWhen, f"{{ {switch} == 0 }}")
        result += hou.ToggleParmTemplate(switch, _label(switch), is_label_hidden=True, join_with_next=True), template
    return result


def menu(name: str, items: Sequence[str], text: str, default: int = 0) -> hou.ParmTemplate:
    return hou.MenuParmTemplate(name, _label(name), items, [_label(item) for item in items], default, help=text)


def frame(name: str, text: str) -> hou.ParmTemplate:
    return hou.IntParmTemplate(name, _label(name), 1, (1,), max=_FRAMES_ON_SLIDER, help=text)


def parts_pattern() -> hou.ParmTemplate:
    text = "The values of muscle_id or name to change, with spaces between them. * and ? are wildcards."
    return hou.StringParmTemplate("parts", "Parts", 1, ("*",), help=text)


def reset_button() -> hou.ParmTemplate:
    return hou.ButtonParmTemplate(
        "reset",
        "Reset",
        help="Forgets all frames, and plays from the start again.",
        script_callback="import sinew_houdini; sinew_houdini.reset(kwargs['node'])",
        script_callback_language=hou.scriptLanguage.Python,
    )


def _label(name: str) -> str:
    return name.replace("_", " ").title()


def _template(entry: sinew.Parameter, name: str) -> hou.ParmTemplate:
    label = _label(name) + ("" if entry.unit in ("", _LENGTH) else f" ({entry.unit})")
    default, text = entry.default, entry.help
    if entry.type == "geometry":
        kind, tags = hou.stringParmType.NodeReference, {"opfilter": "!!SOP!!", "oprelative": "."}
        return hou.StringParmTemplate(name, label, 1, string_type=kind, help=text, tags=tags)
    if entry.type == "names":
        return hou.StringParmTemplate(name, label, 1, help=f"{text} Put spaces between names.")
    if isinstance(default, str):
        if entry.type == "choice":
            return menu(name, entry.choices, text, entry.choices.index(default))
        return hou.StringParmTemplate(name, label, 1, (default,), help=text)
    if isinstance(default, tuple):
        return hou.FloatParmTemplate(name, label, 3, default, -10, 10, help=text)
    if entry.type == "toggle":
        return hou.ToggleParmTemplate(name, label, bool(default), help=text)
    # A slider over a range such as 0 to 1e9 is of no use. The library checks what is typed past its end.
    is_whole_range = entry.max <= _WIDEST_SLIDER
    top = entry.max if is_whole_range else min(entry.max, _LARGEST_INT, 10 * default if default > 0 else 1)
    if entry.type == "integer":
        top = top if is_whole_range else max(top, 10)
        return hou.IntParmTemplate(
            name, label, 1, (int(default),), int(entry.min), int(top), True, is_whole_range, help=text
        )
    template = hou.FloatParmTemplate(name, label, 1, (default,), entry.min, top, True, is_whole_range, help=text)
    if entry.unit == _LENGTH and default > 0:
        template.setDefaultExpression([f"{default!r} * hou.scaleFromMKS('m1')"])
        template.setDefaultExpressionLanguage([hou.scriptLanguage.Python])
    return template
