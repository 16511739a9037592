"""The tables. Times are UTC. A change to one needs a migration."""

from fisherbeads.db.tables.accounts import (
    AuditRow,
    InvitationRow,
    LoginRow,
    LoginTryRow,
    MemberRow,
    UserRow,
)
from fisherbeads.db.tables.base import Base, now
from fisherbeads.db.tables.jobs import JobRow
from fisherbeads.db.tables.payments import ApprovalRow, BonusRow, ProlificDraftRow
from fisherbeads.db.tables.people import IdentityRow, PersonRow
from fisherbeads.db.tables.reports import FigureRow, ReportRow
from fisherbeads.db.tables.results import (
    DecisionRow,
    FitRow,
    FlagRow,
    ModelRow,
    PooledRow,
    ResultRow,
)
from fisherbeads.db.tables.sessions import BrowserErrorRow, PlanRow, SessionRow, TabRow, TrialRow
from fisherbeads.db.tables.studies import StudyRow, VersionRow
from fisherbeads.db.tables.submissions import SubmissionRow
from fisherbeads.db.tables.variables import UploadRow, VariablesRow

__all__ = [
    "ApprovalRow",
    "AuditRow",
    "Base",
    "BonusRow",
    "BrowserErrorRow",
    "DecisionRow",
    "FigureRow",
    "FitRow",
    "FlagRow",
    "IdentityRow",
    "InvitationRow",
    "JobRow",
    "LoginRow",
    "LoginTryRow",
    "MemberRow",
    "ModelRow",
    "PersonRow",
    "PlanRow",
    "PooledRow",
    "ProlificDraftRow",
    "ReportRow",
    "ResultRow",
    "SessionRow",
    "StudyRow",
    "SubmissionRow",
    "TabRow",
    "TrialRow",
    "UploadRow",
    "UserRow",
    "VariablesRow",
    "VersionRow",
    "now",
]
