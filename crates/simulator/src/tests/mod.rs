mod fixture;
mod in_process;
mod loading;
mod rack;
mod rules;
