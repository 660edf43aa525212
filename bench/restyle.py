"""Shows a simulated app as another toolkit would: one activity, no ids, and generic classes.

python3 -m bench.restyle STYLE IN.json.xz OUT.json
"""

import json
import lzma
import sys
from collections.abc import Callable
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

VIEW = "android.view.View"
TEXT = "android.widget.TextView"


def is_set(node: Element, *flags: str) -> bool:
    return any(node.get(flag) == "true" for flag in flags)


def takes_taps(node: Element) -> bool:
    return is_set(node, "clickable", "long-clickable", "checkable")


def is_field(node: Element) -> bool:
    return node.get("class", "").endswith("EditText")


def add_child(node: Element, kind: str, text: str = "") -> None:
    place = {name: node.get(name, "") for name in ("package", "bounds")}
    SubElement(node, "node", {"class": kind, "text": text, **place})


def wrap_children(node: Element, kind: str) -> None:
    children = list(node)
    del node[:]
    add_child(node, kind)
    node[0].extend(children)


def react_native(node: Element) -> None:
    """A touchable repeats its text as its description, and every view has a wrapper."""
    text = node.get("text", "")
    if is_set(node, "scrollable"):
        node.set("class", "android.widget.ScrollView")
    elif text and takes_taps(node):
        node.attrib |= {"class": "android.view.ViewGroup", "text": "", "content-desc": text}
        add_child(node, TEXT, text)
    else:
        node.set("class", TEXT if text else "android.view.ViewGroup")
    if len(node):
        wrap_children(node, "android.view.ViewGroup")


def scaffold(node: Element) -> None:
    """Compose gives a button's label and role as its children."""
    text = node.get("text", "")
    node.set("class", TEXT if text and not takes_taps(node) else VIEW)
    if takes_taps(node):
        node.set("text", "")
        if text:
            add_child(node, TEXT, text)
        add_child(node, "android.widget.Button")


def merged_lines(node: Element) -> None:
    """Flutter joins the labels inside a button into the lines of its description."""
    has_controls = any(takes_taps(inner) or is_field(inner) for inner in list(node.iter())[1:])
    merges = takes_taps(node) and not has_controls and not is_set(node, "scrollable")
    parts = list(node.iter()) if merges else [node]
    labels = [part.get("text") or part.get("content-desc") for part in parts]
    node.attrib |= {"class": VIEW, "text": "", "content-desc": "\n".join(filter(None, labels))}
    if merges:
        del node[:]


def web(node: Element) -> None:
    """A page's words are texts of plain views, and its links have theirs as descriptions."""
    node.set("class", VIEW)
    if takes_taps(node) and node.get("text"):
        node.set("content-desc", node.get("text", ""))


STYLES: dict[str, Callable[[Element], None]] = {
    "react-native": react_native,
    "scaffold": scaffold,
    "merged-lines": merged_lines,
    "web": web,
}
# These put the top bar after the content.
TITLE_LAST = ("react-native", "scaffold")


def restyle_dump(xml: str, style: str) -> str:
    def visit(node: Element) -> None:
        for child in node:
            visit(child)
        node.set("resource-id", "")
        if not is_field(node):
            STYLES[style](node)

    hierarchy = fromstring(xml)
    for window in hierarchy:
        if style in TITLE_LAST and len(window) > 1:
            window[:] = [*window[1:], window[0]]
        visit(window)
    return tostring(hierarchy, encoding="unicode")


def restyle(source: Path, style: str, target: Path) -> Path:
    model = json.loads(lzma.decompress(source.read_bytes()))
    activity = f"{model['package']}.MainActivity"
    model["activities"] = [activity]
    for screen in model["screens"]:
        screen["activity"] = activity
        screen["xml"] = [restyle_dump(xml, style) for xml in screen["xml"]]
    target.write_text(json.dumps(model))
    return target


if __name__ == "__main__":
    restyle(Path(sys.argv[2]), sys.argv[1], Path(sys.argv[3]))
