"""An event loop on which waiting takes no time, and part of which can be frozen."""

import asyncio
import contextvars
import functools
import selectors

# Whatever runs in a machine's context stops while that machine is frozen.
MACHINE = contextvars.ContextVar("machine", default=None)


class _Selector(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        if timeout is None:
            # Only a thread can end this wait.
            return super().select(30)
        self.now += timeout
        return []


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._clock = _Selector()
        super().__init__(self._clock)

    def time(self):
        return self._clock.now

    def call_soon(self, callback, *arguments, context=None):
        context = context or contextvars.copy_context()
        return self._postponable(super().call_soon, callback, arguments, context)

    def call_at(self, when, callback, *arguments, context=None):
        context = context or contextvars.copy_context()
        return self._postponable(functools.partial(super().call_at, when), callback, arguments, context)

    def _postponable(self, schedule, callback, arguments, context):
        machine = context.get(MACHINE)

        def run():
            if machine and machine.held is not None:
                machine.held.append((run, context))
            elif not handle.cancelled():
                callback(*arguments)

        handle = schedule(run, context=context)
        return handle


def in_virtual_time(test):
    """Make an async test a plain one that runs on a `VirtualLoop`."""

    @functools.wraps(test)
    def run(*arguments, **fixtures):
        with asyncio.Runner(loop_factory=VirtualLoop) as runner:
            runner.run(test(*arguments, **fixtures))

    return run
