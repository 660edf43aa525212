//! The state graph that phones share.
