"""dumpsys SurfaceFlinger and gfxinfo, for com.acme.racer and its namesake com.acme.racer2.

The state "frames" says how the app draws: "game" (to a SurfaceView), "views" (to its window), "hang", or with
none, not at all. Of each 25 frames, one takes three refreshes. "refresh-ns" is the display's period, and
"frames-stall" the seconds that the third dump of the game's layer is held up for.
"""

import itertools
import time

import system

ACTIVITY = "com.acme.racer/com.acme.racer.Main"
WINDOW = f"{ACTIVITY}#71"
GAME = f"9b2c1e0 SurfaceView[{ACTIVITY}$(id) <b>&](BLAST)#74"
NAMESAKE = "SurfaceView[com.acme.racer2/com.acme.racer2.Main](BLAST)#60"
LAYERS = [
    "StatusBar#12",
    NAMESAKE,
    f"ActivityRecord{{a6723a9 u0 {ACTIVITY} t9}}#68",
    WINDOW,
    f"Background for SurfaceView[{ACTIVITY}]#75",
    f"SurfaceView[{ACTIVITY}]#73",
    GAME,
]
PENDING = 2**63 - 1
CYCLE, SKIPPED = 27, (25, 26)
game_dumps = itertools.count(1)


def refresh_ns():
    return int(system.read_state("refresh-ns", "16666667"))


def list_vsyncs(count, skipped=SKIPPED):
    """Returns the numbers of the newest refreshes that showed a frame."""
    now = time.monotonic_ns() // refresh_ns()
    return [vsync for vsync in range(now - 2 * count, now) if vsync % CYCLE not in skipped][-count:]


def list_presents(layer):
    mode = system.read_state("frames")
    if layer == GAME and next(game_dumps) == 3:
        time.sleep(float(system.read_state("frames-stall", "0")))
    if layer == NAMESAKE or (mode, layer) in (("game", GAME), ("views", WINDOW)):
        vsyncs = list_vsyncs(126, () if layer == NAMESAKE else SKIPPED)
        return [vsync * refresh_ns() for vsync in vsyncs] + [PENDING]
    return [0] * 125 + [1000, 2000] if layer == WINDOW else [0] * 127


def dump_surface_flinger(call, words):
    if system.read_state("frames") == "hang":
        call.has_ended(60)
    elif words == ["--list"] and int(system.read_state("ro.build.version.sdk", "34")) >= 35:
        call.out("\n".join(f"RequestedLayerState{{{layer} parentId=9 z=-2}}" for layer in LAYERS))
    elif words == ["--list"]:
        call.out("\n".join(LAYERS))
    elif words[:1] == ["--latency"]:
        presents = list_presents(words[1]) if words[1] in LAYERS else []
        call.out("\n".join([str(refresh_ns()), *(f"{at}\t{at}\t{at}" for at in presents), ""]))


def dump_gfxinfo(call, words):
    if words != ["com.acme.racer", "framestats"] or system.read_state("frames") != "views":
        return call.out(f"No process found for: {' '.join(words[:1])}")
    period = refresh_ns()
    lines = ["---PROFILEDATA---", "Flags,IntendedVsync,Vsync,FrameDeadline,FrameInterval,FrameCompleted,"]
    for vsync in list_vsyncs(120):
        intended = (vsync - (3 if vsync % CYCLE == 0 else 1)) * period
        lines.append(f"0,{intended},{intended},{intended + period},{period},{vsync * period - period // 2},")
    call.out("\n".join(["Applications Graphics Acceleration Info:", "", *lines, "---PROFILEDATA---", ""]))


DUMPS = {"SurfaceFlinger": dump_surface_flinger, "gfxinfo": dump_gfxinfo}
