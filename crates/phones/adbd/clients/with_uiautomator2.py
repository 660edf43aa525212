"""Drives the tests' notes app on a simulated phone. Arguments: the serial, and drive or fail."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import uiautomator2
from uiautomator2 import exceptions

PACKAGE = "org.example.notes"


@contextmanager
def raises(kind: type[Exception], words: str = "") -> Iterator[None]:
    try:
        yield
    except kind as error:
        assert words in str(error), error
    else:
        raise AssertionError(f"no {kind.__name__}")


def drive(serial: str) -> None:
    phone = uiautomator2.connect(serial)
    phone.app_start(PACKAGE)
    assert phone.app_wait(PACKAGE, front=True) > 0
    assert phone.info["currentPackageName"] == PACKAGE
    assert phone.xpath('//*[@text="Sign in"]').exists
    assert phone(packageName="com.android.systemui", text="Home").exists
    assert "systemui" not in phone.dump_hierarchy(root_in_active=True)
    picture = phone.screenshot()
    assert picture is not None and (picture.format, picture.size) == ("JPEG", (1080, 2112))
    assert phone.shell("uiautomator dump").output.startswith("Killed")

    phone(text="Open list").click()
    phone.long_click(500, 100)
    assert phone(textStartsWith="Del").get_text() == "Delete"
    phone.press("back")
    phone.press(4)
    phone.press(4)
    phone.swipe(500, 1500, 500, 300)
    assert phone(text="More").exists

    phone.app_start(PACKAGE, stop=True)
    phone.touch.down(500, 1500).up(500, 1500)
    phone(text="Name:").set_text("Zoë")
    phone.click(500, 300)
    phone.send_keys("wrong")
    phone.send_keys("東京 <&> 🙂", clear=True)
    assert phone(focused=True).get_text() == "東京 <&> 🙂"
    assert phone(className="android.widget.EditText", instance=0).info["text"] == "Zoë"
    phone(text="Submit").click()
    assert phone(text="Welcome").exists

    phone.screen_off()
    assert not phone(text="Welcome").exists
    phone.unlock()
    assert phone(text="Welcome").exists
    with raises(exceptions.UiObjectNotFoundError):
        phone(text="Absent").click(timeout=0)
    with raises(exceptions.RPCUnknownError, "-32601"):
        phone.jsonrpc.levitate()
    with raises(exceptions.RPCUnknownError, "-32602"):
        phone.jsonrpc.click(1)

    phone.stop_uiautomator()
    assert "dumped to" in phone.shell("uiautomator dump").output


def fail(serial: str) -> None:
    """The phone has one fault armed for each request, and loses UiAutomation at every tap."""
    with raises(exceptions.AccessibilityServiceAlreadyRegisteredError):
        uiautomator2.connect(serial)
    phone = uiautomator2.connect(serial)
    assert phone.jsonrpc.dumpWindowHierarchy(False, 50).endswith('<hierarchy rotation="0" />')
    assert phone.jsonrpc.takeScreenshot(1, 80) is None

    first_agent = phone.shell("pidof app_process").output
    phone.click(1, 1)
    assert "Home screen" in phone.dump_hierarchy()
    assert phone.shell("pidof app_process").output not in ("", first_agent)


if __name__ == "__main__":
    {"drive": drive, "fail": fail}[sys.argv[2]](sys.argv[1])
