"""Alerts by mail, to a server on loopback."""

import io
import logging
import smtplib
import socket
import ssl
import subprocess
import sys
import threading
from contextlib import suppress
from contextvars import copy_context
from email import message_from_bytes, policy
from itertools import count
from types import SimpleNamespace

import pytest
import trustme
from aiosmtpd.controller import Controller

import monitor
from monitor.results.database import Database
from monitor.service.alerts import Message, queue
from monitor.service.mail import Mailing
from monitor.service.outage import Outage
from monitor.service.sending import recipient_of, recipients_of, send_queued

pytestmark = pytest.mark.usefixtures("no_discoveries")


TWO = "to=bob@example.org,ann@example.org"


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


@pytest.mark.parametrize("query", [TWO, "to=ann@example.org&cc=bob@example.org"])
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
    project.configure(rest=alerting(mail.port, TWO))
    mail.refuses = {"bob"}
    for _ in range(2):
        Outage(monitor.load_settings(project.config)).tell("The database is down.")
    assert mail.mailboxes == ["ann"]


def test_alerts_that_wait_for_one_mailbox_do_not_keep_new_ones_from_the_others(project, mail, monkeypatch):
    settings = monitor.load_settings(project.configure(rest=alerting(mail.port, TWO)).config)
    database, mail.refuses = Database(settings), {"bob"}
    # Each failure seems to use up the time that a run gives an address.
    monkeypatch.setattr("monitor.service.sending.time", SimpleNamespace(monotonic=count(step=100).__next__))
    for subject in ("first", "second"):
        with database.writing() as session:
            queue(session, settings, Message(subject, subject, "Body"), {1})
        send_queued(database, settings, recipients_of(settings))
    assert [each["subject"] for each in mail.mails] == ["[corpus] first", "[corpus] second"]


@pytest.mark.quick
@pytest.mark.parametrize(
    ("mailboxes", "is_mistyped"),
    [
        ("?to=ann@example.org,bob.example.org", True),
        ("?to=ann@example.org%20bob.example.org", True),
        ("?to=ann@example.org&bcc=bob", True),
        ("/ann@example.org/bob+news@example.org", False),
        ("?to=Lee, J.R. (Desk, HQ) <ann@example.org>&cc=", False),
        ("?to=%22Dr.Lee,%20Ann%22%20<Ann@Example.org>,Bob:bob@example.org,;format=text", False),
        ("", False),
    ],
)
def test_a_mailbox_that_would_get_nothing_needs_a_person(project, mailboxes, is_mistyped):
    project.configure(rest=f'[[alerts]]\nurl = "mailto://desk:pw@example.org{mailboxes}"')
    assert ("gets nothing" in (monitor.status(project.config).problems[0] or "")) == is_mistyped


@pytest.mark.quick
@pytest.mark.parametrize("mailboxes", ["?to=ann@example.org;joann@example.org", "/ann@example.org;bob@example.org"])
def test_a_mailbox_after_a_semicolon_gets_mail_or_needs_a_person(project, mailboxes):
    """Apprise reads it from version 2.5."""
    project.configure(rest=f'[[alerts]]\nurl = "mailto://desk:pw@example.org{mailboxes}"')
    (recipient,) = recipients_of(monitor.load_settings(project.config))
    is_dropped = len(recipient.service[0].targets) < 2
    assert ("gets nothing" in (monitor.status(project.config).problems[0] or "")) == is_dropped


def test_a_mistyped_address_is_told_once_and_without_its_password(project, mail, monkeypatch):
    # As a program's own log: `caplog` also listens to loggers that pass nothing on.
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(log := io.StringIO())])
    monkeypatch.setenv("PASSWORD", "Abc/Zx9secret")
    mistyped = alerting(mail.port, f"smtp=127.0.0.1&port={mail.port}&to=bob@example.org", login="desk:${PASSWORD}@")
    project.configure(rest=alerting(mail.port) + mistyped).add(2001, count=3)
    for _ in range(2):
        project.run()
    assert sum("gets no alerts" in each["subject"] and each["to"] == "desk@example.org" for each in mail.mails) == 1
    assert "gets nothing" in log.getvalue()
    told = " ".join([log.getvalue(), *map(str, mail.mails), monitor.status(project.config).problems[0]])
    assert "Zx9secret" not in told and b"Zx9secret" not in (project.folder / "monitor.db").read_bytes()


@pytest.mark.quick
def test_the_log_says_why_a_mail_did_not_go(project, mail, caplog):
    for port, cause in ((mail.port, "refused the user or password (535)"), (Server().port, "did not answer")):
        project.configure(rest=alerting(port, login="desk:Zx9secret@"))
        assert not recipient_of(monitor.load_settings(project.config), 1).send("Title", "Body")
        assert f"The mail server of alerts[1] {cause}." in caplog.text and "Zx9secret" not in caplog.text


@pytest.mark.quick
def test_a_thread_that_was_left_behind_still_passes_over_those_who_have_the_mail(mail):
    def send(*mailboxes):
        with smtplib.SMTP("127.0.0.1", mail.port, local_hostname="localhost") as server:
            server.sendmail("monitor@example.org", list(mailboxes), "Body")

    with Mailing(taken_by=()).watching():
        send("ann@example.org")
        left_behind = copy_context()
    left_behind.run(send, "ann@example.org", "bob@example.org")
    send("ann@example.org")  # the program's own mail
    assert mail.mailboxes == ["ann", "bob", "ann"]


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


@pytest.mark.parametrize(("mode", "option"), [("ssl", "ssl_context"), ("starttls", "tls_context")])
@pytest.mark.parametrize("is_trusted", [True, False])
def test_mail_over_tls_arrives_or_names_the_certificate(project, monkeypatch, caplog, mode, option, is_trusted):
    authority, server, context = trustme.CA(), Server(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    (authority if is_trusted else trustme.CA()).cert_pem.write_to_path(trusted := project.folder / "trusted.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(trusted))
    project.configure(rest=alerting(server.port, f"{TWO}&mode={mode}").replace("mailto:", "mailtos:"))
    controller = Controller(server, hostname="127.0.0.1", port=server.port, **{option: context})
    controller.start()
    try:
        sent = recipient_of(monitor.load_settings(project.config), 1).send("Title", "Words")
    finally:
        controller.stop()
    assert sent == bool(server.mails) == is_trusted
    assert ("The certificate of alerts[1]" in caplog.text) != is_trusted
