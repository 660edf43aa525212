//! The Android around the app, as the probe sees it. Each expectation is what Android documents.

mod components;
mod library;
mod screens;
mod storage;

use components::*;
use library::*;
use screens::*;
use storage::*;

use super::probe::{Probe, checks};

#[test]
fn the_probe_finds_the_android_that_a_phone_would_give_it() {
    Probe::run(&checks![
        back_walks_down_the_stack_with_each_lifecycle_in_order,
        launch_modes_reuse_their_activities,
        flags_rearrange_the_stack,
        up_leads_to_the_parent_and_finishing_all_leaves_the_app,
        a_result_reaches_its_caller,
        dialogs_take_touches_text_and_back,
        each_kind_of_menu_opens,
        saved_state_outlives_rotation_backgrounding_and_the_process,
        an_activity_can_recreate_turn_and_hide_itself,
        deep_links_open_their_activity,
        the_manifests_share_target_gets_a_text,
        the_app_is_connected_until_the_network_is_turned_off,
        another_app_is_a_stand_in_and_a_picker_returns_a_sample,
        services_live_while_started_or_bound,
        broadcasts_reach_their_receivers,
        an_alarm_fires_once_it_is_due_unless_cancelled,
        every_way_to_wait_follows_virtual_time,
        providers_answer_and_hold_samples,
        a_launch_keeps_files_and_clearing_leaves_nothing,
        the_class_library_answers_as_androids_does,
        a_killed_process_frees_its_locks_and_runs_no_finally,
        coverage_tells_each_hit_once,
        permissions_are_granted_ahead_or_asked_for,
        a_double_tap_clicks_twice,
    ]);
}
