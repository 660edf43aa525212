//! What the agent's methods do. A gesture takes no time, whatever its duration says.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use tapswarm_core::{Point, Size};
use tapswarm_simulator::system_screens::XML_DECLARATION;

use super::rpc::{Failure, parameters};
use super::selector::{Widget, find};
use crate::Fault;
use crate::android::{
    DENSITY, Device, DeviceState, DumpStyle, INJECTION_REFUSED, Input, Overlay, await_root,
    await_turn, key_code,
};

const DEFAULT_DEPTH: u16 = 50;
const CLICK: Duration = Duration::from_millis(100);
const LONG_CLICK: Duration = Duration::from_millis(750);
const SWIPE_STEP: Duration = Duration::from_millis(5);
const FRAME: Duration = Duration::from_millis(16);
const META_CONTROL: u32 = 0x1000;
const KEY_NAMES: &str = "back camera center del delete down enter home left menu power recent right \
    search up volume_down volume_mute volume_up";
/// These work without UiAutomation.
const SELF_CONTAINED: [&str; 5] =
    ["ping", "getClipboard", "setClipboard", "getLastToast", "launchApp"];

type Outcome = Result<Value, Failure>;

/// In lines of 76 characters, as Android writes it.
pub(crate) fn base64_lines(bytes: &[u8]) -> String {
    bytes.chunks(57).map(|line| BASE64_STANDARD.encode(line) + "\n").collect()
}

pub(super) async fn call(phone: &DeviceState, method: &str, values: &[Value]) -> Outcome {
    let is_connected = phone.lock().agent().is_some_and(|agent| agent.is_connected);
    if !is_connected && !SELF_CONTAINED.contains(&method) {
        let exception = "java.lang.IllegalStateException: UiAutomation not connected, UiAutomation@5a1c0de[id=-1]";
        return Err(Failure::Thrown(exception.to_owned()));
    }
    match method {
        "dumpWindowHierarchy" => await_root(phone).await,
        "click" | "swipe" | "pressKey" | "pressKeyCode" => await_turn(phone).await,
        _ => {}
    }
    if method != "takeScreenshot" {
        return call_at_once(&mut phone.lock(), method, values);
    }
    let (_ignored_scale, quality): (f32, i32) = parameters(values)?;
    if !(0..=100).contains(&quality) {
        return Err(Failure::Thrown(
            "java.lang.IllegalArgumentException: quality must be 0..100".into(),
        ));
    }
    let Some(picture) = phone.lock().picture() else { return Ok(Value::Null) };
    Ok(base64_lines(&picture.encode(move |frame| frame.jpeg(quality as u8)).await).into())
}

fn call_at_once(device: &mut Device, method: &str, values: &[Value]) -> Outcome {
    match (method, values) {
        ("ping", []) => return Ok("pong".into()),
        ("deviceInfo", []) => return Ok(device_info(device)),
        ("dumpWindowHierarchy", _) => return dump(device, values),
        ("isScreenOn", []) => return Ok(device.is_awake.into()),
        ("getClipboard", []) => return Ok(device.clipboard.clone().into()),
        ("setClipboard", _) => device.clipboard = parameters::<(Option<String>, _)>(values)?.1,
        ("pasteClipboard" | "clearInputText", []) if device.faults.holds(Fault::BrokenPaste) => {
            return Err(Failure::Thrown(
                "java.lang.AssertionError: java.lang.NoSuchMethodException".into(),
            ));
        }
        ("pasteClipboard", []) => drop(inject(device, [Input::paste()])?),
        ("clearInputText", []) => drop(inject(device, [Input::select_all(), Input::delete()])?),
        ("wakeUp", []) => device.is_awake = true,
        ("sleep", []) => device.sleep(),
        ("openNotification" | "openQuickSettings", []) => {
            device.cover(Overlay::Shade);
            return Ok(true.into());
        }
        ("launchApp", [package]) => {
            let is_launchable = device.has_app() && package == device.app();
            if is_launchable {
                device.start_app(true);
            }
            return Ok(is_launchable.into());
        }
        // Models show no toasts, are always idle, and are locked to one orientation.
        ("getLastToast" | "clearLastToast", [])
        | ("waitForIdle" | "setOrientation" | "freezeRotation", [_]) => {}
        (_, [selector @ Value::Object(_), rest @ ..]) => {
            return on_widget(device, method, selector, rest);
        }
        _ => return gesture(device, method, values),
    }
    Ok(Value::Null)
}

fn inject(device: &mut Device, inputs: impl IntoIterator<Item = Input>) -> Outcome {
    let is_injected = inputs.into_iter().all(|input| device.input(input));
    is_injected.then_some(true.into()).ok_or_else(|| Failure::Thrown(INJECTION_REFUSED.to_owned()))
}

fn press(at: Point, held: Duration) -> Input {
    Input::Touch { from: at, to: at, held }
}

fn gesture(device: &mut Device, method: &str, values: &[Value]) -> Outcome {
    // Jackson cuts the fraction off a number that should be whole.
    let point = |x: f64, y: f64| Point::from([x as i32, y as i32]);
    // Each step waits for a frame, which matters only where speed does.
    let step = if device.faults.holds(Fault::StiffPager) { FRAME } else { SWIPE_STEP };
    let swipe = |from, to, steps: f64| Input::Touch { from, to, held: step * steps as u32 };
    let input = match method {
        "click" => {
            let (x, y, held) = match parameters::<Vec<f64>>(values)?[..] {
                [x, y] => (x, y, CLICK),
                [x, y, milliseconds] => (x, y, Duration::from_millis(milliseconds as u64)),
                _ => return Err(Failure::BadParameters),
            };
            if x < 0.0 || y < 0.0 {
                return Ok(false.into());
            }
            press(point(x, y), held)
        }
        "swipe" | "drag" => {
            let [x1, y1, x2, y2, steps] = parameters(values)?;
            swipe(point(x1, y1), point(x2, y2), steps)
        }
        "swipePoints" => {
            let (path, steps): (Vec<f64>, f64) = parameters(values)?;
            let [x1, y1, .., x2, y2] = path[..] else { return Ok(false.into()) };
            swipe(point(x1, y1), point(x2, y2), steps * (path.len() / 2 - 1) as f64)
        }
        "injectInputEvent" => match parameters::<(i32, f64, f64, i32)>(values)? {
            (0, x, y, _) => Input::Down(point(x, y)),
            (1, x, y, _) => Input::Up(point(x, y)),
            (action, ..) => return Ok((action == 2).into()),
        },
        "pressKeyCode" => match parameters::<Vec<u32>>(values)?[..] {
            [code, ref meta @ ..] if meta.len() < 2 => Input::Key {
                code: code.try_into().unwrap_or(0),
                with_control: meta.iter().any(|meta| meta & META_CONTROL != 0),
            },
            _ => return Err(Failure::BadParameters),
        },
        "pressKey" => {
            let name = parameters::<[String; 1]>(values)?[0].to_lowercase();
            if !KEY_NAMES.split(' ').any(|known| known == name) {
                return Ok(false.into());
            }
            Input::key(key_code(&name.replace("delete", "del").to_uppercase()))
        }
        _ => return Err(Failure::UnknownMethod),
    };
    inject(device, [input])
}

fn on_widget(device: &mut Device, method: &str, selector: &Value, rest: &[Value]) -> Outcome {
    let xml = device.hierarchy(DumpStyle::Agent { max_depth: u16::MAX, with_bars: true });
    let widgets = find(&xml, selector)?;
    let first = || {
        let missing = format!("androidx.test.uiautomator.UiObjectNotFoundException: {selector}");
        widgets.first().ok_or(Failure::Thrown(missing))
    };
    let centre = || first().map(|widget| widget.bounds.center());
    let erase = [Input::select_all(), Input::delete()];
    match (method, rest) {
        ("exist", []) | ("waitForExists", [_]) => Ok((!widgets.is_empty()).into()),
        ("waitUntilGone", [_]) => Ok(widgets.is_empty().into()),
        ("count", []) => Ok(widgets.len().into()),
        ("objInfo", []) => first().map(|Widget { info, .. }| info.clone()),
        ("getText", []) => first().map(|Widget { info, .. }| info["text"].clone()),
        ("click", []) => inject(device, [press(centre()?, CLICK)]),
        ("longClick", []) => inject(device, [press(centre()?, LONG_CLICK)]),
        // No model has an edge for two fingers.
        ("gesture", [_, _, _, _, _]) => first().map(|_| true.into()),
        ("clearTextField", []) => {
            device.focus(centre()?);
            inject(device, erase).map(|_| Value::Null)
        }
        ("setText", [text]) => {
            let text = Input::Text(text.as_str().unwrap_or_default().to_owned());
            inject(device, [press(centre()?, CLICK)].into_iter().chain(erase).chain([text]))
        }
        _ => Err(Failure::UnknownMethod),
    }
}

fn dump(device: &mut Device, values: &[Value]) -> Outcome {
    let (_compressed, max_depth, is_active_only): (bool, u32, bool) = match values {
        [compressed] => parameters(&[compressed.clone(), DEFAULT_DEPTH.into(), false.into()]),
        [_, _] => parameters(&[values, &[false.into()]].concat()),
        _ => parameters(values),
    }?;
    if device.faults.spoils(Fault::EmptyDump) {
        return Ok(format!("{XML_DECLARATION}\r\n<hierarchy rotation=\"0\" />").into());
    }
    if device.faults.spoils(Fault::ReorderedDump) {
        device.reorder_windows();
    }
    let max_depth = max_depth.try_into().unwrap_or(u16::MAX);
    Ok(device.hierarchy(DumpStyle::Agent { max_depth, with_bars: !is_active_only }).into())
}

fn device_info(device: &Device) -> Value {
    let Size { width, height } = device.image.display;
    json!({
        "currentPackageName": device.active_package(),
        "displayWidth": width,
        "displayHeight": height,
        "displayRotation": 0,
        "displaySizeDpX": width * 160 / DENSITY,
        "displaySizeDpY": height * 160 / DENSITY,
        "productName": device.properties().get("ro.product.name"),
        "naturalOrientation": true,
        "screenOn": device.is_awake,
        "sdkInt": device.api_level(),
    })
}
