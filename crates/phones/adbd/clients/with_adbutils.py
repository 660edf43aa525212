"""Drives the tests' notes app on a simulated phone. Arguments: the serial and the APK."""

import sys

import adbutils

PACKAGE = "org.example.notes"


def check_system(phone: adbutils.AdbDevice) -> None:
    assert phone.prop.model == "tapswarm simulator"
    assert phone.window_size() == (1080, 2112)
    assert phone.rotation() == 0
    assert phone.battery().level == 87
    assert phone.shell2("false").returncode == 1
    assert phone.shell2("cat /none", v2=True).stderr.startswith("cat: /none: No such")
    awkward = "a  'b' \"c\" $d; `e` *"
    assert phone.shell(["echo", awkward]) == awkward
    phone.switch_screen(False)
    assert not phone.is_screen_on()
    phone.switch_screen(True)
    assert phone.is_screen_on()
    phone.keyevent("MENU")


def check_files(phone: adbutils.AdbDevice) -> None:
    phone.sync.push("zażółć".encode(), "/sdcard/note.txt")
    assert phone.sync.read_text("/sdcard/note.txt") == "zażółć"
    assert [entry.path for entry in phone.sync.list("/sdcard")] == ["note.txt"]
    phone.remove("/sdcard/note.txt")
    assert not phone.sync.exists("/sdcard/note.txt")


def check_app(phone: adbutils.AdbDevice, apk: str) -> None:
    assert phone.app_info(PACKAGE) is None
    phone.sync.push(apk, "/data/local/tmp/app.apk")
    phone.install_remote("/data/local/tmp/app.apk", clean=True)
    info = phone.app_info(PACKAGE)
    assert info is not None and info.version_name == "1.0"

    phone.app_start(PACKAGE)
    assert phone.app_current().package == PACKAGE
    assert 'text="Open list"' in phone.dump_hierarchy()
    assert phone.screenshot(error_ok=False).size == (1080, 2112)
    phone.click(500, 100)
    assert phone.app_current().activity.endswith(".List")
    phone.swipe(500, 1500, 500, 300, 0.2)
    assert 'text="More"' in phone.dump_hierarchy()

    phone.app_stop(PACKAGE)
    phone.app_start(PACKAGE, ".Home")
    phone.click(500, 700)
    assert phone.app_current().package == "com.android.launcher3"
    assert "Home.save(Home.java:41)" in phone.shell("logcat -d -b crash")
    phone.uninstall(PACKAGE)
    assert PACKAGE not in phone.list_packages()


if __name__ == "__main__":
    device = adbutils.adb.device(sys.argv[1])
    check_system(device)
    check_files(device)
    check_app(device, sys.argv[2])
