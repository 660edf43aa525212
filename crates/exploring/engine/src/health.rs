//! When a phone is too weak or too hot to be used.

use tapswarm_phone::Health;

/// A resting phone must clear a limit by this much, or it would go in and out of quarantine.
const BATTERY_MARGIN: u8 = 5;
const TEMPERATURE_MARGIN: f32 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HealthLimits {
    pub min_battery_percent: u8,
    pub max_temperature_celsius: f32,
}

impl HealthLimits {
    /// What is wrong, if anything. `is_resting` says that the phone broke a limit last time.
    pub fn complaint(self, health: Health, is_resting: bool) -> Option<String> {
        let (battery_margin, temperature_margin) =
            if is_resting { (BATTERY_MARGIN, TEMPERATURE_MARGIN) } else { (0, 0.0) };
        let least = self.min_battery_percent.saturating_add(battery_margin).min(100);
        let most = self.max_temperature_celsius - temperature_margin;
        if let Some(percent) = health.battery_percent.filter(|&percent| percent < least) {
            return Some(format!("the battery is at {percent}%, and must reach {least}%"));
        }
        let celsius = health.temperature_celsius.filter(|&celsius| celsius > most)?;
        Some(format!("the battery is at {celsius:.0} °C, and must cool to {most:.0} °C"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resting_phone_must_clear_the_limit_by_a_margin() {
        let limits = HealthLimits { min_battery_percent: 15, max_temperature_celsius: 45.0 };
        let is_unwell = |percent, celsius, is_resting| {
            let health =
                Health { battery_percent: Some(percent), temperature_celsius: Some(celsius) };
            limits.complaint(health, is_resting).is_some()
        };
        assert!(!is_unwell(15, 45.0, false) && !is_unwell(20, 42.0, true));
        assert!(is_unwell(14, 30.0, false) && is_unwell(80, 45.5, false));
        assert!(is_unwell(19, 30.0, true) && is_unwell(80, 43.0, true));
        assert_eq!(limits.complaint(Health::default(), true), None);
    }
}
