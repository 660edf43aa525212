"""Compiles an app's Java and Kotlin into classes."""

from pathlib import Path

from scripts.samples.libraries import Libraries
from scripts.samples.steps import files_under, run
from scripts.samples.toolchain import JDK, JVM_FLAGS, android_jar, class_path, jars, java

JAVA_RELEASE = "17"
# The platform's jar names annotations that it lacks. The samples use old APIs, as real apps do.
JAVA_LINT = "-Xlint:all,-classfile,-deprecation"


def compile_app(sources: Path, generated: Path, libraries: Libraries, out: Path) -> None:
    known_classes = class_path([android_jar(), *libraries.jars, out])
    run(
        JDK / "bin" / "javac",
        *(f"-J{flag}" for flag in JVM_FLAGS),
        *("--release", JAVA_RELEASE, "-g", "-proc:none", "-encoding", "UTF-8"),
        *(JAVA_LINT, "-Werror", "-cp", known_classes, "-d", out),
        *files_under(sources, "*.java"),
        *files_under(generated, "*.java"),
    )
    kotlin_files = files_under(sources, "*.kt")
    if kotlin_files:
        java(
            jars("kotlin"),
            *("org.jetbrains.kotlin.cli.jvm.K2JVMCompiler", "-no-stdlib", "-no-reflect", "-Werror"),
            *(f"-Xplugin={plugin}" for plugin in jars("kotlin", "plugin")),
            *("-jvm-target", JAVA_RELEASE, "-module-name", "app", "-cp", known_classes, "-d", out),
            *kotlin_files,
        )
