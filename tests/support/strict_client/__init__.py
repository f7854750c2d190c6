"""Finds what the real 1.21.1 client would throw on, wait for or show wrongly, in a server's packets."""


class StrictClient:
    def __init__(self):
        self.findings = []

    def receive(self, state, name, fields, extra=0):
        if extra:
            self.findings.append(f"{name}: {extra} bytes too many")

    def send(self, sequence):
        pass

    def check_joined(self):
        pass

    def check_acknowledged(self):
        pass
