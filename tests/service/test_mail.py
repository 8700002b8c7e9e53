"""Alerts by mail, to a server on loopback."""

import socket
import subprocess
import sys
import threading
from contextlib import suppress
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller

pytestmark = pytest.mark.usefixtures("no_discoveries")


class Server:
    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.mails, self.mailboxes = [], []

    async def handle_DATA(self, server, session, envelope):
        self.mails.append(message_from_bytes(envelope.content, policy=policy.default))
        self.mailboxes += [each.partition("@")[0] for each in envelope.rcpt_tos]
        return "250 OK"


@pytest.fixture
def mail():
    server = Server()
    controller = Controller(server, hostname="127.0.0.1", port=server.port)
    controller.start()
    yield server
    controller.stop()


def alerting(port, query="to=desk@example.org", login=""):
    return f'[[alerts]]\nurl = "mailto://{login}127.0.0.1:{port}?from=monitor@example.org&{query}"\n'


def test_alerts_arrive_by_mail(project, mail):
    project.configure(rest=alerting(mail.port)).add(2001).add(2002, female_share={"nurse": 0.05}).run()
    assert "moved toward male" in mail.mails[0].get_body(("plain", "html")).get_content()


def test_a_server_that_never_ends_its_greeting_does_not_keep_the_process_alive(project):
    def greet_without_end():
        connection, _ = listener.accept()
        with connection, suppress(OSError):
            while not has_ended.wait(0.1):
                connection.send(b"220-wait\r\n")

    script = (
        "import sys, monitor; from monitor.service import sending; sending._SECONDS_OF_FAILING = 1; "
        "print(sending.recipient_of(monitor.load_settings(sys.argv[1]), 1).send('Title', 'Body'))"
    )
    has_ended = threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        project.configure(rest=alerting(listener.getsockname()[1]))
        threading.Thread(target=greet_without_end, daemon=True).start()
        try:
            ended = subprocess.run([sys.executable, "-c", script, project.config], capture_output=True, timeout=50)
        finally:
            has_ended.set()
    assert ended.stdout.strip() == b"False" and b"did not finish its answer" in ended.stderr
