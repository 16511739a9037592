import click

from fisherbeads.accounts import users
from fisherbeads.cli.database import opened, server_url
from fisherbeads.db import audit


@click.group()
def command() -> None:
    """Manage researchers' accounts."""


@command.command()
@click.argument("email")
@click.option("--admin", is_flag=True, help="Make an administrator. The first account always is.")
@click.password_option(help="Asked for if it is left out.")
def add(email: str, admin: bool, password: str) -> None:
    """Make an account."""
    password_hash = users.hash_password(password)
    with opened() as database, database.write() as db:
        user = users.add_user(db, email, password_hash, admin or not users.any_user(db))
        audit.log(db, None, audit.COMMAND_LINE, "added an account", user.email)
    click.echo(f"Added {user.email}{' as an administrator' * user.admin}.")


@command.command("list")
def list_accounts() -> None:
    """List the accounts."""
    with opened() as database, database.read() as db:
        for user in users.all_users(db):
            click.echo(
                f"{user.email}{' (administrator)' * user.admin}{' (disabled)' * user.disabled}"
            )


@command.command()
@click.argument("email")
def reset(email: str) -> None:
    """Print a one-time link for choosing a new password. A disabled account is enabled again."""
    with opened() as database, database.write() as db:
        user = users.require_user(db, email)
        users.set_disabled(db, user, False)
        link = users.invite(db, "password", user.id)
        audit.log(db, None, audit.COMMAND_LINE, "made a password link", user.email)
    click.echo(server_url() + link)


@command.command()
@click.argument("email")
def disable(email: str) -> None:
    """Shut an account out at once, its logins and API token included."""
    with opened() as database, database.write() as db:
        user = users.require_user(db, email)
        cancelled = users.set_disabled(db, user, True)
        audit.log(db, None, audit.COMMAND_LINE, "disabled an account", user.email)
    click.echo(f"Disabled {user.email}.{users.cancellation_notice(cancelled)}")
