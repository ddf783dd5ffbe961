/* Never compiled. xgettext cannot read JSON, so this repeats the built-in templates' text for it. */
N_ ("CPU");
N_ ("Where CPU time goes: by thread and by core, with clocks and context switches.");
N_ ("General");
N_ ("The target's CPU and memory use, with the load, clocks and heat of the whole device.");
N_ ("Everything");
N_ ("Every counter that the device offers.");
N_ ("Storage and Network");
N_ ("What the target reads and writes, and the device's disk and network traffic.");
N_ ("Memory");
N_ ("The target's resident memory and page faults, against what the device has left.");
N_ ("Power and Heat");
N_ ("Battery drain and temperatures beside the load and clocks, to spot throttling.");
