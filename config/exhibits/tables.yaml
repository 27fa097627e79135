# Every table of the two papers, under the paper's own number, and the ledger.
exhibits:
  reiner_tables:
    maker: rbfgrow.papers.tables
    studies: &both [quick, paper]
    experiments:
      [sine, peaks_noisy, peaks, rapid, two_spirals, reiner_real, reiner_real_inside, reiner_elm]
    tables:
      reiner_table_1: Table 1. The patterns of parity-3
      reiner_table_2: Table 2. Parity-3 from the sum of its inputs
      reiner_table_3: Table 3. BP, SVR and ELM on real data
      reiner_table_4: Table 4. The data sets of chapter 3
      reiner_table_5: Table 5. Test RMSE of NME-ELM and its rivals
      reiner_table_6: Table 6. Training time of NME-ELM and its rivals
      reiner_table_7: Table 7. Network size of NME-ELM and its rivals
      reiner_table_8: Table 8. Times and errors on the rapidly changing function
      reiner_table_9: Table 9. The data sets of chapter 4
      reiner_table_10: Table 10. Training time and error on Abalone and Auto-MPG
      reiner_table_11: Table 11. Test time a pattern and test error on Abalone and Auto-MPG
      reiner_table_12: Table 12. Test RMSE of ErrCor and its rivals
      reiner_table_12_inside: Table 12 again, with scaling and sizes from the training rows alone
      reiner_table_13: Table 13. Network size of ErrCor and its rivals
      reiner_text_and_captions: The results quoted in the dissertation's text and captions
    shows:
      reiner_table_1: {}
      reiner_table_2: {}
      reiner_table_3: {reiner_elm: {}}
      # Any trial knows the size of its data set, and I-ELM's are the quickest.
      reiner_table_4:
        reiner_real:
          algorithms: [I-ELM]
          datasets: &chapter_3_sets
            - abalone
            - auto_price
            - boston_housing
            - california_housing
            - delta_ailerons
            - delta_elevators
            - machine_cpu
      reiner_table_5: &chapter_3
        reiner_real: {algorithms: [I-ELM, CI-ELM, EI-ELM, SVR, NME-ELM], datasets: *chapter_3_sets}
      reiner_table_6: *chapter_3
      reiner_table_7: *chapter_3
      reiner_table_8: {rapid: {}}
      reiner_table_9: {reiner_real: {algorithms: [I-ELM]}}
      reiner_table_10: &two_sets {reiner_real: {datasets: [abalone, auto_mpg]}}
      reiner_table_11: *two_sets
      reiner_table_12:
        reiner_real: {algorithms: [I-ELM, CI-ELM, EI-ELM, SVR, NME-ELM, ErrCor-listed, ErrCor]}
      reiner_table_12_inside: {reiner_real_inside: {}}
      reiner_table_13: {reiner_real: {algorithms: [I-ELM, SVR, NME-ELM, ErrCor-listed]}}
      reiner_text_and_captions:
        sine: {}
        peaks_noisy: {algorithms: [NME-ELM]}
        peaks: {}
        rapid: {algorithms: [ErrCor-listed, ErrCor]}
        two_spirals: {}
        reiner_real: {algorithms: [DRNN], datasets: [abalone]}

  parity_tables:
    maker: rbfgrow.papers.parity
    studies: *both
    experiments: [parity_capacity, parity_trainers]
    tables:
      reiner_parity_capacity: Equations 2.1-1 to 2.1-5. The parity capacity of each architecture
      reiner_parity_trainers: Section 2.2. The trainers on parity-3
    shows:
      reiner_parity_capacity: {parity_capacity: {}}
      reiner_parity_trainers: {parity_trainers: {}}

  ke_tables:
    maker: rbfgrow.papers.tables
    studies: *both
    experiments: [ke_real]
    tables:
      ke_table_1: Table 1. The data sets
      ke_table_2: Table 2. OWLM-GHNIL against EM-ELM
      ke_table_3: Table 3. OWLM-GHNIL against I-ELM
    shows:
      ke_table_1: {ke_real: {algorithms: [I-ELM]}}
      ke_table_2: {ke_real: {algorithms: [OWLM-GHNIL, EM-ELM]}}
      ke_table_3: {ke_real: {algorithms: [OWLM-GHNIL, I-ELM]}}

  ledger:
    maker: rbfgrow.reporting.ledger.exhibits
    studies: *both
    experiments:
      - parity_trainers
      - sine
      - peaks_noisy
      - peaks
      - iso_starts
      - rapid
      - two_spirals
      - reiner_real
      - reiner_real_inside
      - reiner_elm
      - ke_sinc
      - ke_real
      - causes_generated
      - causes_reiner
      - causes_ke
      - causes_ke_scaling
    figures:
      ledger_overview: Our errors against the printed ones
    files: [ledger.csv, ledger.md, claims.csv, parts/verdicts.html, parts/ledger.html]
