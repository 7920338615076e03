# Provisions a test cloud, verifies it and removes it. Copy it to .github/workflows/.
# It builds stackctl from the checkout, and needs the secret TEST_KUBECONFIG: a cluster that it may empty.
name: test-cloud
on:
  workflow_dispatch:
permissions:
  contents: read
concurrency: test-cloud # a cluster holds one cloud

jobs:
  identity:
    runs-on: ubuntu-24.04
    timeout-minutes: 75
    env:
      CONFIG: examples/identity-only.yaml
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go install ./cmd/stackctl
      - name: Select the cluster
        env:
          CONTENT: ${{ secrets.TEST_KUBECONFIG }}
        run: |
          (umask 077 && printf '%s\n' "$CONTENT" > "$RUNNER_TEMP/kubeconfig")
          echo "KUBECONFIG=$RUNNER_TEMP/kubeconfig" >> "$GITHUB_ENV"
      - name: Provision
        timeout-minutes: 50
        # exec lets a cancelled job's interrupt reach stackctl, which then writes its reports.
        run: >-
          exec stackctl up -f "$CONFIG" --yes --timeout 15m
          --junit junit.xml --report report.html --diagnose-on-failure diagnosis.tar.gz
      - name: Verify
        run: stackctl verify -f "$CONFIG"
      - name: Keep the reports
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: test-cloud
          path: |
            junit.xml
            report.html
            diagnosis.tar.gz
      - name: Remove
        if: always()
        run: stackctl down -f "$CONFIG" --delete-data --yes
