"""The installed apps, and the tools that list them."""

import dataclasses
import os

import intents
import system
from call import JavaError, illegal_argument, take_value

LAUNCHER = "android.intent.category.LAUNCHER"
TV_LAUNCHER = "android.intent.category.LEANBACK_LAUNCHER"


@dataclasses.dataclass
class Activity:
    name: str
    category: str = None  # of its intent filter, without which no tool lists it
    exported: bool = True
    priority: int = 0


@dataclasses.dataclass
class App:
    package: str
    app_id: int
    activities: list
    debuggable: bool = False
    is_system: bool = False
    users: tuple = system.USERS
    suffixes: tuple = ()  # of its other processes

    def __post_init__(self):
        for activity in self.activities:
            if activity.name.startswith("."):
                activity.name = self.package + activity.name

    def uid(self, user):
        return user * 100000 + self.app_id

    def folder(self, user):
        return f"/data/user/{user}/{self.package}"


DEFAULT = "android.intent.category.DEFAULT"
RACER_ACTIVITIES = [
    Activity(".Main", LAUNCHER),
    Activity(".BenchActivity", DEFAULT),
    Activity(".Main$Replay", DEFAULT),
    Activity(".Unlisted"),
    Activity(".Secret", exported=False),
]
APPS = [
    App("com.acme.upscale", 10103, [Activity(".ui.Home", LAUNCHER)]),
    App("com.acme.racer2", 10102, [Activity(".Main", LAUNCHER)], debuggable=True, users=(0,)),
    App("com.acme.racer", 10101, RACER_ACTIVITIES, debuggable=True, suffixes=(":push",)),
    App("com.acme.skyline", 10104, [Activity("com.unity3d.player.UnityPlayerActivity", LAUNCHER)], True),
    App("com.acme.sync", 10105, [Activity(".Setup", DEFAULT)], debuggable=True),
    App("com.acme.office", 10106, [Activity(".Sheet", LAUNCHER), Activity(".Text", LAUNCHER, priority=1)]),
    App("com.acme.twins", 10107, [Activity(".Left", LAUNCHER), Activity(".Right", LAUNCHER)]),
    App("com.acme.tv", 10108, [Activity(".Browse", TV_LAUNCHER)]),
    App("com.android.settings", 1000, [Activity(".Settings", LAUNCHER)], is_system=True),
    App("android", 1000, [], is_system=True),
    *(App(f"com.android.overlay.n{n}", 10200 + n, [], is_system=True) for n in range(300)),
]


def find(package, user):
    return next((app for app in APPS if app.package == package and user in app.users), None)


def make_data_folders():
    for app in APPS:
        for user in app.users if not app.is_system else ():
            os.makedirs(app.folder(user), 0o700)
            os.chown(app.folder(user), app.uid(user), app.uid(user))


def parse_user(text):
    return system.current_user() if text in (None, "current") else int(text)


def list_packages(call, words):
    user, options = None, []
    while words and words[0].startswith("-"):
        option = words.pop(0)
        if option == "--user":
            user = parse_user(take_value(words, option))
        elif option in ("-3", "-s", "-e", "-f") or (option == "-U" and not system.read_state("old-tools")):
            options.append(option)
        else:
            call.err(f"Error: Unknown option: {option}")
            return 255
    hangs = ["hang", "hang-paths"] if "-f" in options else ["hang"]
    while system.read_state("pm") in hangs and not call.has_ended(0.05):
        pass
    # As on a phone with a secure folder.
    if user is None or system.read_state("pm") == "fail":
        raise JavaError("java.lang.SecurityException: Shell does not have permission to access user 150")
    for app in APPS:
        if user in app.users and ("-3" if app.is_system else "-s") not in options:
            if "".join(words[:1]) in app.package:
                apk = f"/data/app/~~Zm9v==/{app.package}-YmFy==/base.apk=" * ("-f" in options)
                call.out(f"package:{apk}{app.package}" + (f" uid:{app.uid(user)}" if "-U" in options else ""))


def match(words):
    intent = intents.parse(words, ["--brief", "--components"])
    user = parse_user(intent.options.get("--user", "0"))
    return [
        (activity.priority, intents.shorten(app.package, activity.name))
        for app in APPS
        if user in app.users and intent.package in (None, app.package)
        for activity in app.activities
        if activity.category == intent.options.get("-c", LAUNCHER)
    ]


def resolve_activity(call, words):
    matches = sorted(match(words), reverse=True)
    if not matches:
        return call.out("No activity found")
    if len(matches) > 1 and matches[0][0] == matches[1][0]:
        matches = [(0, "android/com.android.internal.app.ResolverActivity")]
    call.out(f"priority={matches[0][0]} preferredOrder=0 match=0x108000 specificIndex=-1 isDefault=false")
    call.out(matches[0][1])


def pm(call, words):
    if words[:2] == ["list", "packages"]:
        return list_packages(call, words[2:])
    if words == ["list", "users"]:
        return system.list_users(call)
    if words[:1] == ["resolve-activity"] and "--brief" in words:
        return resolve_activity(call, words[1:])
    if words[:1] == ["query-activities"] and "--components" in words and not system.read_state("old-tools"):
        return call.out("\n".join(component for _, component in match(words[1:])) or "No activities found")
    raise illegal_argument(f"Unknown command: {' '.join(words[:1])}")


def dump(call, words):
    if system.read_state("old-tools"):
        return call.err("*** SERVICE 'package' DUMP TIMEOUT (10000ms) EXPIRED ***")
    apps = [app for app in APPS if words in ([], ["packages"], [app.package])]
    if not apps:
        return call.out(f"Unable to find package: {words[0]}")

    lines = []
    if words != ["packages"]:
        lines += ["Activity Resolver Table:", "  Non-Data Actions:", "      android.intent.action.MAIN:"]
        for app in apps:
            for activity in filter(lambda activity: activity.category, app.activities):
                lines.append(f"        5c1f0aa {intents.shorten(app.package, activity.name)} filter 9be20d1")
                lines.append(f'          Category: "{activity.category}"')
        lines += ["", "Receiver Resolver Table:", "  Non-Data Actions:", "      android.intent.action.BOOT:"]
        lines += [f"        77d03c2 {app.package}/.BootReceiver filter 1e4a7b3" for app in apps] + [""]
    lines.append("Packages:")
    for app in apps:
        flags = f"[ {'SYSTEM ' * app.is_system}{'DEBUGGABLE ' * app.debuggable}HAS_CODE ALLOW_BACKUP ]"
        lines += [f"  Package [{app.package}] (3fa81c2):", f"    appId={app.app_id}", f"    flags={flags}"]
        lines += [f"    dataDir={app.folder(0)}", f"    pkgFlags={flags}"]
        lines += [f"    primaryCpuAbi={system.read_state('app-abi', 'null')}"]
        if library := system.read_state("app-library"):
            lines += ["    usesOptionalNativeLibraries:", f"      {library}"]
    call.out("\n".join(lines))


def app_runner(call, words):
    """simpleperf_app_runner, as far as it tells whether an app may be sampled."""
    package, command, *_ = words
    app = find(package, 0)
    is_profileable = package in system.read_state("profileable").split()
    if command == "--show-app-type" and int(system.read_state("ro.build.version.sdk", "34")) >= 31:
        return call.out(
            "debuggable" if app.debuggable else "profileable" if is_profileable else "non_profileable"
        )
    if command != "record":
        call.err(f"simpleperf_app_runner: cmd isn't allowed: {command}")
    elif not (app.debuggable or is_profileable):
        call.err(
            f"simpleperf_app_runner: package is neither debuggable nor profileable from shell: {package}"
        )
    else:
        call.err(f"simpleperf E command.h:69] Invalid argument for option -f: {words[-1]}")
    return 1
