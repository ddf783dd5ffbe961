"""count-results.py PASSED FAILED REPORT...: add up JUnit reports, and print the suite's last line."""

import sys
from xml.etree import ElementTree


def main(passed: int, failed: int, reports: list[str]) -> int:
    skipped = 0
    for report in reports:
        try:
            cases = list(ElementTree.parse(report).iter("testcase"))
        except (OSError, ElementTree.ParseError) as error:
            print(f"No results in {report}: {error}")
            failed += 1
            continue
        for case in cases:
            if case.find("failure") is not None or case.find("error") is not None:
                print(f"Failed: {case.get('classname')} {case.get('name')}")
                failed += 1
            elif case.find("skipped") is not None:
                skipped += 1
            else:
                passed += 1
    if skipped:
        print(f"{skipped} skipped")
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:]))
