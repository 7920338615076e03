image: ledger.test/ledger:1
seedImage: ledger.test/seed:1
tier: api
currency: EUR
extra: true
conf:
  workers: 1
  retired: "yes"
  password: first-Passw0rd
