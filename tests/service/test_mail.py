"""Alerts by mail, to a server on loopback."""

import socket
import subprocess
import sys
import threading
from contextlib import suppress
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller

import monitor
from monitor.service.outage import Outage
from monitor.service.sending import recipient_of

pytestmark = pytest.mark.usefixtures("no_discoveries")


class Server:
    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.mails, self.mailboxes, self.refuses = [], [], set()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.partition("@")[0] in self.refuses:
            return "450 Try later"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.mails.append(message_from_bytes(envelope.content, policy=policy.default))
        self.mailboxes += [each.partition("@")[0] for each in envelope.rcpt_tos]
        return "250 OK"


@pytest.fixture
def mail():
    server = Server()
    controller = Controller(server, hostname="127.0.0.1", port=server.port, auth_require_tls=False)
    controller.start()
    yield server
    controller.stop()


def alerting(port, query="to=desk@example.org", login=""):
    return f'[[alerts]]\nurl = "mailto://{login}127.0.0.1:{port}?from=monitor@example.org&{query}"\n'


def test_alerts_arrive_by_mail(project, mail):
    project.configure(rest=alerting(mail.port)).add(2001).add(2002, female_share={"nurse": 0.05}).run()
    assert "moved toward male" in mail.mails[0].get_body(("plain", "html")).get_content()


@pytest.mark.parametrize("query", ["to=bob@example.org,ann@example.org", "to=ann@example.org&cc=bob@example.org"])
def test_a_refused_mailbox_gets_its_alert_later_and_the_others_get_it_once(any_project, mail, caplog, query):
    project = any_project.configure(rest=alerting(mail.port, query)).add(2001, count=3)
    mail.refuses = {"bob"}
    for _ in range(2):
        project.run()
    assert mail.mailboxes == ["ann"] and "alerts[1] refused bob@example.org (450)" in caplog.text
    assert not monitor.status(project.config).healthy[0]
    mail.refuses = set()
    project.run()
    assert mail.mailboxes == ["ann", "bob"] and monitor.status(project.config).healthy[0]


@pytest.mark.quick
def test_an_outage_is_told_once_to_the_mailboxes_that_take_it(project, mail):
    project.configure(rest=alerting(mail.port, "to=bob@example.org,ann@example.org"))
    mail.refuses = {"bob"}
    for _ in range(2):
        Outage(monitor.load_settings(project.config)).tell("The database is down.")
    assert mail.mailboxes == ["ann"]


@pytest.mark.parametrize(
    ("query", "lost"),
    [
        ("to=ann@example.org,bob.example.org", "bob.example.org"),
        ("to=ann@example.org;bob@example.org", "bob@example.org"),
        ("to=ann@example.org&bcc=bob", "bob"),
        ("to=%22Lee,%20Ann%22%20<Ann@Example.org>,Bob:bob@example.org,;format=text", None),
    ],
)
def test_a_mailbox_that_would_get_nothing_needs_a_person(project, mail, query, lost):
    project.configure(rest=alerting(mail.port, query)).add(2001, count=3)
    for _ in range(2):
        project.run()
    problems = monitor.status(project.config).problems[0]
    assert f"sends nothing to '{lost}'" in problems if lost else not problems
    assert sum("gets no alerts" in each["subject"] for each in mail.mails) == bool(lost)


@pytest.mark.quick
def test_the_log_says_why_a_mail_did_not_go(project, mail, caplog):
    for port, cause in ((mail.port, "refused the user or password (535)"), (Server().port, "did not answer")):
        project.configure(rest=alerting(port, login="desk:Zx9secret@"))
        assert not recipient_of(monitor.load_settings(project.config), 1).send("Title", "Body")
        assert f"The mail server of alerts[1] {cause}." in caplog.text and "Zx9secret" not in caplog.text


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
