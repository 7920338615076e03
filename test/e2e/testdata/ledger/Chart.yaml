apiVersion: v2
name: ledger
version: 1.1.0
