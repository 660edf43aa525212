//! Crashes, their signatures and activity changes from Android logs.
