"""Checks a Fabric ledger. What is done for each transaction or certificate is C, in
verify/src/fabric/; what is done once for a configuration, a chaincode or a CA is here."""

from sigmote.fabric.verify.channel import Channel
from sigmote.fabric.verify.checker import Checker
from sigmote.fabric.verify.report import Finding, Report

__all__ = ["Channel", "Checker", "Finding", "Report"]
