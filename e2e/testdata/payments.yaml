# A small nightly batch: each branch delivers a file of payments, which are cleaned, merged and reported on.
# Every step has an undo action, so any part can be rolled back and run again without doubling anything.
variables:
  - {id: BRANCH, name: Branch codes, type: list, values: [0101, 0102, 0103, 0104]}

commands:
  - id: nightly
    name: Branch payments
    date_offset: -1
    params: {ROWS: 5000}
    done_flag: work/${DATA_YMD}/done.ok
    tasks:
      - id: generate
        name: Make up the branch's file
        stage: 1
        for_each: [BRANCH]
        run: |
          set -e
          mkdir -p "work/$DATA_YMD"
          awk -v branch="$BRANCH" -v rows="$ROWS" -v day="$DATA_YMD" 'BEGIN {
            srand(day + branch)
            for (i = 1; i <= rows; i++)
              printf "%s,%s%06d,%s\n", branch, branch, i, rand() < 0.01 ? "" : int(rand() * 500000)
          }' > "work/$DATA_YMD/$BRANCH.raw"
          echo "wrote $ROWS payments of branch $BRANCH"
        rollback: {run: 'rm -f "work/$DATA_YMD/$BRANCH.raw"'}

      - id: clean
        name: Drop payments without an amount
        stage: 2
        after: [generate]
        for_each: [BRANCH]
        run: |
          set -e
          cd "work/$DATA_YMD"
          test ! -e "../$BRANCH.closed" || { echo "branch $BRANCH is closed: work/$BRANCH.closed exists" >&2; exit 3; }
          awk -F, '$3 != ""' "$BRANCH.raw" > "$BRANCH.csv"
          rows=$(awk 'END { print NR }' "$BRANCH.csv")
          echo "kept $rows payments" | tee -a "$DAYBREAK_EVENTS"
          echo "rows=$rows" >> "$DAYBREAK_OUTPUT"
        rollback: {run: 'rm -f "work/$DATA_YMD/$BRANCH.csv"'}

      - id: merge
        name: Merge the branches
        stage: 3
        after: [clean]
        run: |
          set -e
          cd "work/$DATA_YMD"
          sort -t, -k2 ./*.csv > payments.all
          echo "rows=$(awk 'END { print NR }' payments.all)" | tee -a "$DAYBREAK_OUTPUT"
        success: exit_code == 0 and int(out["rows"]) > 0
        rollback: {run: 'rm -f "work/$DATA_YMD/payments.all"'}

      - id: report
        name: Total by branch
        stage: 4
        after: [merge]
        parameters:
          - {name: MERGED, value: "${merge.rows}"}
        run: |
          set -e
          cd "work/$DATA_YMD"
          {
            echo "$MERGED payments on $DATA_DATE"
            awk -F, '{ count[$1]++; cents[$1] += $3 }
              END { for (b in count) printf "%s %6d %14.2f\n", b, count[b], cents[b] / 100 }' payments.all | sort
          } > report.txt
          cat report.txt
        rollback: {run: 'rm -f "work/$DATA_YMD/report.txt"'}
