"""Reads an intent from a command line by the rules of Android's Intent.parseCommandArgs()."""

import dataclasses

from call import JavaError, illegal_argument, take_value

EXTRAS = "-e --es --ez --ei --el --ef --eu --ecn --eia --ela --efa --esa".split()
VALUES = "-a -c -d -f -n -p -t --esn --user".split()


@dataclasses.dataclass
class Intent:
    options: dict
    extras: dict
    package: str = None
    activity: str = None

    def __str__(self):
        parts = [
            f"{key}={self.options[option]}"
            for option, key in [("-a", "act"), ("-d", "dat")]
            if option in self.options
        ]
        if self.activity:
            parts.append(f"cmp={shorten(self.package, self.activity)}")
        return " ".join(["Intent {", *parts, *["(has extras)"][: len(self.extras)], "}"])


def shorten(package, activity):
    """ComponentName.flattenToShortString()"""
    return f"{package}/{activity.removeprefix(package) if activity.startswith(package + '.') else activity}"


def check_integer(text):
    try:
        int(text.replace("#", "0x"), 0)
    except ValueError:
        raise JavaError(f'java.lang.NumberFormatException: For input string: "{text}"') from None


def parse(words, flags):
    """Options end at the first word with no dash. One such word counts; the rest are dropped in silence."""
    words, intent = list(words), Intent({}, {})
    while words and words[0].startswith("-"):
        option = words.pop(0)
        # A short option's value may be joined to it, so "-force-vulkan" is -f with a bad number.
        if not option.startswith("--") and len(option) > 2:
            option, words = option[:2], [option[2:], *words]
        if option in EXTRAS:
            key = take_value(words, option)
            intent.extras[key] = take_value(words, key)
            if option in ("--ei", "--el"):
                check_integer(intent.extras[key])
        elif option in VALUES:
            intent.options[option] = take_value(words, option)
        elif option in flags or option.startswith("--activity-clear-"):
            intent.options[option] = True
        else:
            raise illegal_argument(f"Unknown option: {option}")

    check_integer(intent.options.get("-f", "0"))
    if words:
        intent.options.setdefault("-d" if ":" in words[0] else "-n" if "/" in words[0] else "-p", words[0])
    intent.package = intent.options.get("-p")
    if component := intent.options.get("-n"):
        intent.package, _, activity = component.partition("/")
        if not activity:
            raise illegal_argument(f"Bad component name: {component}")
        intent.activity = intent.package + activity if activity.startswith(".") else activity
    return intent
