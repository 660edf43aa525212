//! Inference workers as separate processes, on ONNX Runtime and around a real Kafka broker.

mod campaign;
mod messages;
mod outage;
mod rig;
mod start;
mod suite;
mod telemetry;

use tapswarm_testkit::KafkaBroker;

/// One broker for all, since it takes seconds to start. Each part has topics of its own.
#[test]
fn workers_serve_through_a_real_broker() {
    let mut broker = KafkaBroker::start();
    suite::through_kafka(&broker);
    messages::bad_and_late_requests_harm_no_others(&broker);
    telemetry::one_trace_follows_a_step_to_a_worker_and_back(&broker);
    telemetry::lag_counts_what_waits_unread(&broker);
    start::sasl_over_tls_lets_in_only_the_right_login(&broker);
    suite::answers_resume_on_a_broker_that_lost_its_disk(&mut broker);
    outage::a_worker_still_stops_and_no_topic_is_blamed(broker);
}
