//! Carries a trace from one process to the next, as W3C's `traceparent`.

use std::collections::HashMap;

use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::TraceContextExt;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;

const HEADER: &str = "traceparent";

/// Empty unless the span's trace is sampled.
pub fn traceparent(span: &Span) -> String {
    let (context, mut headers) = (span.context(), HashMap::new());
    if context.span().span_context().is_sampled() {
        TraceContextPropagator::new().inject_context(&context, &mut headers);
    }
    headers.remove(HEADER).unwrap_or_default()
}

/// The new span as a child of another process's. Without a valid parent there is no span, so that
/// only a step ever starts a trace.
pub fn continue_trace(traceparent: &str, span: impl FnOnce() -> Span) -> Span {
    if traceparent.is_empty() {
        return Span::none();
    }
    let headers = HashMap::from([(HEADER.to_owned(), traceparent.to_owned())]);
    let parent = TraceContextPropagator::new().extract_with_context(&Default::default(), &headers);
    if !parent.span().span_context().is_sampled() {
        return Span::none();
    }
    let span = span();
    // This fails only where the process exports no spans.
    let _ = span.set_parent(parent);
    span
}
