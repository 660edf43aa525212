"""The sample apps, and the steps from each one's source to its APK."""

import filecmp
import hashlib
import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from scripts.samples import apk, bundle, compilers, dex, libraries, resources
from scripts.samples.libraries import Libraries
from scripts.samples.plants import PLANTS
from scripts.samples.steps import ROOT, TOOLS, BuildError, files_under, step
from scripts.samples.toolchain import BUILD, PINS

OUT = TOOLS / "samples"


@dataclass(frozen=True)
class Sample:
    # Its folder in samples/.
    source: str
    # The name of a list in scripts/pins/.
    libraries: str | None = None
    shrunk: bool = False
    # Whether it comes as NAME.aab, and not as an APK.
    bundled: bool = False
    placeholder_libraries: tuple[str, ...] = ()
    # Each a text in its source, and what this build has in its place.
    edits: tuple[tuple[str, str], ...] = ()

    @property
    def folder(self) -> Path:
        return ROOT / "samples" / self.source

    @property
    def work(self) -> Path:
        edits = hashlib.sha256(repr(self.edits).encode()).hexdigest()[:8]
        return BUILD / (f"{self.source}-{edits}" if self.edits else self.source)


# One of Ledger's bugs is fixed, and one is added.
BRANCH_EDITS = (
    ("Integer.parseInt(typed(R.id.limit))", "typed(R.id.limit).length()"),
    ("() -> setBudget(0)", "() -> setBudget(java.util.List.<Long>of().get(0))"),
)
# What a comparison of two builds must find. The last gives other resources new numbers.
COMPARED_EDITS = (
    ('() -> setTitle("kept")', '() -> setTitle("added"), () -> setTitle("kept")'),
    ("Step1.go();", "Step2.go();"),
    ("(IllegalArgumentException ", "(IllegalStateException "),
    (
        "try { // The first parse is guarded too.\n      Short.parseShort(text);",
        "Short.parseShort(text); try {",
    ),
    ('"delete"', '"save"'),
    ('@Override\n  public String toString() {\n    return "overridden";\n  }', ""),
    ('id/middle"', 'id/middle" android:labelFor="@+id/added"'),
)
SAMPLES = {
    "edits": Sample("edits"),
    "edits-made": Sample("edits", edits=COMPARED_EDITS),
    "probe": Sample("probe", placeholder_libraries=("map",)),
    "native-start": Sample("native-start", placeholder_libraries=("engine",)),
    "flaws": Sample("flaws"),
    "attic": Sample("attic"),
    "attic-planted": Sample("attic", edits=(PLANTS["new-button"], PLANTS["helper"])),
    "views": Sample("views"),
    "views-branch": Sample("views", edits=BRANCH_EDITS),
    "views-bundle": Sample("views", bundled=True),
    "compose": Sample("compose", libraries="compose"),
    "compose-release": Sample("compose", libraries="compose", shrunk=True),
}


def recipe(module_file: str, *pins: str) -> list[Path]:
    """A step is also redone when the code that runs it, or a program's version, changes."""
    code = [Path(module_file), Path(__file__).with_name("toolchain.py")]
    return code + [PINS / f"{name}.txt" for name in ("android", *pins)]


def debug_code(sample: Sample, used: Libraries, classes: Path) -> list[Path]:
    inputs = recipe(dex.__file__, "r8") + used.pins
    dex_own = partial(dex.debug, files_under(classes, "*.class"), used.jars)
    folders = [step(sample.work / "dex", [classes, *inputs], dex_own)]
    if used.jars:
        dex_libraries = partial(dex.debug, used.jars, [])
        folders.append(step(BUILD / f"{sample.libraries}-dex", inputs, dex_libraries))
    return folders


def release_code(sample: Sample, used: Libraries, classes: Path, linked: Path) -> Path:
    rules = [sample.folder / "rules.pro", linked / "keep.pro", *used.parts("proguard.txt")]
    program = files_under(classes, "*.class") + used.jars
    inputs = [classes, *rules, *used.pins, *recipe(dex.__file__, "r8")]
    return step(sample.work / "shrunk", inputs, partial(dex.release, program, rules))


def copy_edited(sample: Sample, out: Path) -> None:
    shutil.copytree(sample.folder, out, dirs_exist_ok=True)
    for old, new in sample.edits:
        files = [file for file in files_under(out) if old in file.read_text()]
        if len(files) != 1:
            raise BuildError(f"{len(files)} files hold {old!r}, and one should")
        files[0].write_text(files[0].read_text().replace(old, new))


def publish(file: Path, name: str) -> None:
    """Renames a copy into place, so that a running test never reads half a file."""
    if (OUT / name).is_file() and filecmp.cmp(file, OUT / name, shallow=False):
        return
    Path(shutil.copyfile(file, BUILD / name)).replace(OUT / name)


def build(name: str, sample: Sample) -> None:
    source, work = sample.folder, sample.work
    if sample.edits:
        source = step(work / "source", [source, Path(__file__)], partial(copy_edited, sample))
    used = libraries.load(sample.libraries)
    linked = step(
        work / "resources",
        [source / "AndroidManifest.xml", source / "res", *used.pins, *recipe(resources.__file__)],
        partial(resources.link, source, used),
    )
    classes = step(
        work / "classes",
        [source / "src", linked / "java", *used.pins, *recipe(compilers.__file__, "kotlin")],
        partial(compilers.compile_app, source / "src", linked / "java", used),
    )
    if sample.shrunk:
        code = [release_code(sample, used, classes, linked)]
        publish(code[0] / "mapping.txt", f"{name}-mapping.txt")
    else:
        code = debug_code(sample, used, classes)

    def pack(folder: Path) -> None:
        entries = apk.jar_entries([code[0] / "code.zip"] if sample.shrunk else used.jars)
        entries |= apk.dex_entries(code) | apk.native_entries(used.parts("jni"))
        entries |= apk.placeholder_entries(sample.placeholder_libraries)
        apk.pack(linked / "resources.apk", entries, folder / "app.apk")

    inputs = [linked / "resources.apk", *code, Path(__file__), apk.SIGNER, *recipe(apk.__file__)]
    packed = step(work / f"{name}-apk", inputs, pack) / "app.apk"
    if not sample.bundled:
        publish(packed, f"{name}.apk")
        return
    inputs = [packed, *recipe(bundle.__file__, "bundletool")]
    bundled = step(work / f"{name}-aab", inputs, partial(bundle.convert, packed))
    publish(bundled / "app.aab", f"{name}.aab")
    bundle.write_launcher()
