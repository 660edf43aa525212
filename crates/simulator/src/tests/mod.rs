mod fixture;
mod in_process;
mod loading;
mod manual;
mod rack;
mod rules;

pub(crate) use fixture::seeded_cases;
