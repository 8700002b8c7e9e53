"""Alembic's entry point. The connection comes from `monitor.db.migrate`, inside its transaction."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"],
    version_table="monitor_version",
    transactional_ddl=True,
    render_as_batch=True,
)
context.run_migrations()
