# A small nightly batch for Windows, in cmd's language: each branch delivers payments, which are merged and counted.
#
#   daybreak run cmd\nightly.yaml --date 2026-01-31
variables:
  - {id: BRANCH, name: Branch codes, type: list, values: [0101, 0102, 0103, 0104]}

commands:
  - id: nightly_cmd
    name: Branch payments on Windows
    dir: ..
    date_offset: -1
    params: {ROWS: 100}
    done_flag: work/cmd/${DATA_YMD}/done.ok
    tasks:
      - id: cmd_prepare
        name: Make the day's folder
        run: if not exist work\cmd\%DATA_YMD% mkdir work\cmd\%DATA_YMD%

      - id: cmd_generate
        name: Make up the branch's file
        after: [cmd_prepare]
        for_each: [BRANCH]
        run: |
          cd work\cmd\%DATA_YMD%
          if errorlevel 1 exit /b 1
          type nul >%BRANCH%.csv
          for /l %%i in (1,1,%ROWS%) do >>%BRANCH%.csv echo %BRANCH%,%%i
          echo wrote %ROWS% payments of branch %BRANCH%
        rollback:
          run: if exist work\cmd\%DATA_YMD%\%BRANCH%.csv del work\cmd\%DATA_YMD%\%BRANCH%.csv

      - id: cmd_count
        name: Merge and count the payments
        after: [cmd_generate]
        run: |
          cd work\cmd\%DATA_YMD%
          if errorlevel 1 exit /b 1
          type nul >payments.all
          for %%f in (*.csv) do type %%f >>payments.all
          set count=0
          for /f %%l in (payments.all) do set /a count+=1
          >>"%DAYBREAK_OUTPUT%" echo rows=%count%
        success: exit_code == 0 and int(out["rows"]) > 0

      - id: cmd_report
        name: Report the total
        after: [cmd_count]
        parameters:
          - {name: TOTAL, value: "${cmd_count.rows}"}
        run: echo %TOTAL% payments on %DATA_DATE%
