"""Uses the launcher from an interactive shell on a pseudo-terminal, and prints what appeared there."""

import os
import pty
import re
import select
import signal
import sys
import time

launcher, cases = sys.argv[1:]
shell, terminal = pty.fork()
if shell == 0:
    # A build that runs in the background or under nohup passes these on ignored.
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP, signal.SIGTSTP):
        signal.signal(number, signal.SIG_DFL)
    os.execvpe("bash", ["bash", "--norc", "-i"], dict(os.environ, TERM="xterm", PS1="ready> ", LC_ALL="C", HISTFILE=""))


def type_and_expect(keys, pattern):
    os.write(terminal, keys.encode())
    seen = b""
    deadline = time.monotonic() + 30
    while not re.search(pattern.encode(), seen, re.DOTALL):
        if time.monotonic() > deadline or not select.select([terminal], [], [], 30)[0]:
            sys.exit(f"expected {pattern!r} after {keys!r}, but saw {seen[-2000:]!r}")
        seen += os.read(terminal, 4096)
    print(seen.decode(errors="replace"))


type_and_expect(f"'{launcher}' -- '{cases}' plain\n", "visits/s")
type_and_expect("\x1a", "Stopped")
type_and_expect("fg\n", "fg.*plain.*visits/s")
type_and_expect("\x03", "ready> ")
type_and_expect("echo status $?\n", "status 130")
type_and_expect(f"'{launcher}' -- sh -c 'echo ask$((1+1)); read a b; echo $b $a'\n", "ask2")
type_and_expect("text typed\n", "typed text")
type_and_expect(f"nohup '{launcher}' -- sh -c 'echo up$((1+1)) >/dev/tty; sleep 1; touch outlived' &\n", "up2")
os.close(terminal)
os.waitpid(shell, 0)
for _ in range(200):
    if os.path.exists("rocprofsys-sh-output/causal/experiments.coz") and os.path.exists("outlived"):
        time.sleep(0.5)
        print("survived")
        break
    time.sleep(0.05)
