# Stands in for the branches' own systems: it makes up the files that nightly.yaml waits for. Branch 0104 is late, and
# two of branch 0102's payments have no amount.
#
#   daybreak start branches --date 2026-01-31 --set LATE=60
#
# Sent again with another number of ROWS, the files show as delivered again.
commands:
  - id: branches
    name: The branches send their files
    date_offset: -1
    params: {ROWS: 1000, LATE: 45}
    tasks:
      - id: send_offices
        name: Send the table of branches
        run: |
          set -e
          mkdir -p work/in
          printf '%s\n' 0101,Beijing 0102,Shanghai 0103,Shenzhen 0104,Chengdu > "work/in/offices_$DATA_YMD.csv"

      - id: send_payments
        name: Send the day's payments
        for_each: [BRANCH]
        run: |
          set -e
          mkdir -p work/in
          [ "$BRANCH" != 0104 ] || sleep "$LATE"
          {
            echo "H|$DATA_YMD|$ROWS"
            row=1
            while [ "$row" -le "$ROWS" ]; do
              cents=$(( (row * row * 1$BRANCH + DATA_YMD) % 499979 ))
              case $BRANCH-$row in 0102-7 | 0102-8) cents= ;; esac
              echo "$row,$cents"
              row=$((row + 1))
            done
          } > "work/in/payments_${BRANCH}_$DATA_YMD.dat"
