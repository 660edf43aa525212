//! JSON-RPC's envelope, as jsonrpc4j writes it.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tapswarm_simulator::log::Buffer;

use super::methods;
use crate::android::DeviceState;

pub(super) enum Failure {
    UnknownMethod,
    BadParameters,
    /// A Java exception's class, then a colon and its message.
    Thrown(String),
}

#[derive(Deserialize)]
struct Request {
    id: Option<Value>,
    method: String,
    #[serde(default)]
    params: Value,
}

/// Reads positional parameters into a tuple or an array of their number.
pub(super) fn parameters<P: DeserializeOwned>(values: &[Value]) -> Result<P, Failure> {
    serde_json::from_value(values.into()).map_err(|_| Failure::BadParameters)
}

pub(super) async fn answer(phone: &DeviceState, body: &str) -> String {
    let error = |code: i32, message: &str| json!({"code": code, "message": message});
    let (id, outcome) = match serde_json::from_str::<Request>(body) {
        Err(problem) if problem.is_data() => (Value::Null, Err(error(-32600, "invalid request"))),
        Err(_) => (Value::Null, Err(error(-32700, "JSON parse error"))),
        Ok(Request { id, method, params }) => {
            if matches!(&*method, "setText" | "setClipboard") {
                // The agent logs every request as it came. These are the ones that hold secrets.
                phone.lock().write_log(Buffer::Main, 0, 'D', "UIAutomatorStub", body);
            }
            let outcome = match params {
                Value::Array(values) => methods::call(phone, &method, &values).await,
                // The agent's parameters have no names.
                Value::Object(named) if !named.is_empty() => Err(Failure::BadParameters),
                _ => methods::call(phone, &method, &[]).await,
            };
            // A call without an id is a notification, which gets no answer.
            let Some(id) = id else { return String::new() };
            let described = |failure| match failure {
                Failure::UnknownMethod => error(-32601, "method not found"),
                Failure::BadParameters => error(-32602, "method parameters invalid"),
                Failure::Thrown(exception) => json!({
                    "code": -32001,
                    "message": exception.split(':').next(),
                    "data": format!("{exception}\n\tat com.wetest.uia2.stub.AutomatorServiceImpl.{method}\n"),
                }),
            };
            (id, outcome.map_err(described))
        }
    };
    let envelope = match outcome {
        Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
        Err(error) => json!({"jsonrpc": "2.0", "id": id, "error": error}),
    };
    format!("{envelope}\n")
}
