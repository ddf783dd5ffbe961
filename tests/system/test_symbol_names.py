"""Names and lines, at every instruction of programs built in many ways, against binutils and LLVM."""

import re
import shutil

import pytest
from support import elf, paths

SPLIT = paths.SOURCE / "tests/programs/split.c"
ARM_GCC = "arm-linux-gnueabihf-gcc"
AARCH64_GCC = "aarch64-linux-gnu-gcc"
STEP = "game::World::step(double)"


def own_addresses(program):
    """All of the functions that have source, but for the long one."""
    found = elf.functions(program)
    return [at for name, code in found.items() if name not in ("_start", "_Z6unusedv") for at in code]


def without_clones(frames):
    """Plumbline counts the pieces and copies of a function as that function."""
    return [(re.sub(r" \[clone .*| \(\..*|\.(cold|part|isra|constprop).*", "", f), *at) for f, *at in frames]


def assert_agrees(program, peer, debug=None):
    addresses = own_addresses(program)
    ours = elf.look_up(addresses, elf.RESOLVE, program, *([debug] if debug else []))
    theirs = elf.look_up(addresses, peer, "-afiC", "-e", program)
    with_lines = [at for at in addresses if theirs[at][0][2] > 0]

    assert len(with_lines) > 100
    for at in with_lines:
        assert ours[at] == without_clones(theirs[at]), hex(at)
    return ours


def need(program):
    if shutil.which(program) is None:
        pytest.skip(f"{program} is not installed")


# binutils 2.40 misses clang's inlined calls, and takes the lines of dropped code for those of what is there.
@pytest.mark.parametrize(
    "compiler, flags, peer",
    [
        ("g++", [], "addr2line"),
        ("g++", ["-gdwarf-4", "-gz", "-no-pie"], "addr2line"),
        ("g++", ["-ffunction-sections", "-Wl,--gc-sections"], "llvm-addr2line"),
        ("clang++", [], "llvm-addr2line"),
        ("g++", ["-gsplit-dwarf"], "llvm-addr2line"),
    ],
)
def test_cpp_agrees_with_addr2line(work, monkeypatch, compiler, flags, peer):
    need(compiler)
    monkeypatch.chdir(work)
    ours = assert_agrees(elf.build(work / "game", *flags, compiler=compiler), peer)

    stacks = {tuple(name for name, _, _ in frames) for frames in ours.values()}
    assert ("game::mix(unsigned int)", "unsigned int game::stir<100000>(unsigned int)", STEP) in stacks
    assert ("(anonymous namespace)::report(game::World const&, int)",) in stacks


@pytest.mark.parametrize("compiler, flags", [(AARCH64_GCC, []), (ARM_GCC, ["-mthumb"])])
def test_arm_agrees_with_addr2line(work, compiler, flags):
    need(compiler)
    program = elf.build(work / "split", "-D_GNU_SOURCE", *flags, compiler=compiler, source=SPLIT)
    elf.run(compiler.replace("gcc", "objcopy"), "--only-keep-debug", program, work / "split.debug")
    for debug in (None, work / "split.debug"):
        assert_agrees(program, compiler.replace("gcc", "addr2line"), debug)


def test_units_are_found_without_an_address_index(work):
    program = elf.build(work / "game")
    elf.run("objcopy", "--remove-section=.debug_aranges", program, work / "bare")
    assert_agrees(program, "addr2line", work / "bare")


@pytest.mark.parametrize(
    "compiler, flags",
    [
        ("gcc", []),
        ("gcc", ["-fcf-protection", "-Wl,-z,ibtplt,-z,now"]),
        (AARCH64_GCC, ["-no-pie", "-Wl,-z,force-bti,-z,pac-plt"]),
        (ARM_GCC, []),
        (ARM_GCC, ["-Wl,--long-plt"]),
    ],
)
def test_plt_entries_agree_with_objdump(work, compiler, flags):
    need(compiler)
    program = elf.build(work / "split", "-D_GNU_SOURCE", "-s", *flags, compiler=compiler, source=SPLIT)
    listing = elf.run(compiler.replace("gcc", "objdump"), "-d", program)
    # An entry may begin with two Thumb instructions that lead into it.
    entries = {int(at, 16) + 4: name for at, name in re.findall(r"(?m)^(\w+) <(\w+@plt)>:", listing)}

    assert "clock_gettime@plt" in entries.values()
    ours = elf.look_up(entries, elf.RESOLVE, program)
    assert {at: frames[0][0] for at, frames in ours.items() if frames} == entries


@pytest.mark.parametrize("mangling", [[], ["-Csymbol-mangling-version=v0"]])
def test_rust_is_demangled(work, mangling):
    need("rustc")
    (work / "game.rs").write_text(
        "#![no_std]\npub mod world { #[inline(always)] fn mix(x: u32) -> u32 { x ^ x >> 7 }\n"
        "#[inline(never)] pub fn step(x: u32) -> u32 { mix(x).wrapping_mul(77) } }\n"
    )
    elf.run("rustc", "-O", "-g", "--crate-type=lib", "--emit=obj", *mangling, "game.rs", cwd=work)
    elf.run("gcc", "-shared", "game.o", "-o", "game.so", cwd=work)

    ours = elf.look_up(own_addresses(work / "game.so"), elf.RESOLVE, work / "game.so")
    source = str(work / "game.rs")
    assert [("game::world::mix", source, 2), ("game::world::step", source, 3)] in ours.values()
