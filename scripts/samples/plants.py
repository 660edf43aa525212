"""Ten bugs that can be planted in the Attic sample, each behind another kind of step."""

FAULT = "java.util.List.<String>of().get(0)"

# Each is a text in the source, and what takes its place.
PLANTS = {
    "tap": ('"The lamp glows."', FAULT),
    "opening": ('"The pictures have faded."', FAULT),
    "helper": ('" ounces"', FAULT),
    "typing": ('"The safe stays shut."', FAULT),
    "activity": ('"It finds a concert."', FAULT),
    "dialog": ('"A neighbour has it."', FAULT),
    "long-tap": ('"It stops under your finger."', FAULT),
    "checkbox": ('"The whole house hears it."', FAULT),
    "scrolling": ('"The index is torn out."', FAULT),
    "new-button": (
        'page.say("There is no wind."));',
        f'page.say("There is no wind.")); page.button("Mend it", () -> page.say({FAULT}));',
    ),
}
