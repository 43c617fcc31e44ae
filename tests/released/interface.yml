# Written by remake.py from commit 3110c4d. See interface.py. Never edit it.
signatures:
  sq.Agent: [settings, n_stimuli, n_comparisons, seed, device='cpu']
  sq.AgentSettings: []
  sq.Design: [structure='LS', relation='select-reject', negatives='standard', classes=4, members=6, comparisons=3,
    test_negatives='standard', trained_pairs=None, dummy_members=None, trials_per_pair=None, training_trials=None]
  sq.OnlineAgent: [settings, n_stimuli, n_comparisons, seed, device='cpu']
  sq.Results: [folder=None]
  sq.StimeqError: []
  sq.against_exclusion: [scores, designs]
  sq.against_published: [scores, designs]
  sq.agent_settings: [agent, settings=None]
  sq.audit: [design]
  sq.audit_trials: [design]
  sq.break_down: [pairs, design, by, where=None]
  sq.conditions: ['*', '**keywords']
  sq.describe_pairs: [design]
  sq.example_trials: [design]
  sq.export_design: [design, folder=None, '*', format='csv', participants=1, seed=0, block_length=None, max_run=3]
  sq.judge_claims: [scores]
  sq.make_trials: [design]
  sq.mean_scores: [scores, measure='accuracy']
  sq.pair_accuracy: [pairs]
  sq.paper_size_results: []
  sq.preset: [agent, name='laptop']
  sq.published_scores: []
  sq.read_params: [path]
  sq.read_protocol: [path]
  sq.run_cell: [design, agent, settings=None, seeds=1, '*', folder=None, device='auto', progress=None]
  sq.run_protocol: [protocol, agents, seeds=1]
  sq.score_pairs: [responses]
  sq.score_participants: [design, files, columns=None]
  sq.score_tests: [pairs]
  sq.seed_spread: [scores, 'by=[''structure'', ''relation'', ''negatives'', ''agent'', ''test'']', measure='accuracy']
  sq.simulate: [design, agent='probabilistic', settings=None, '*', seed=0, device='auto', progress=None]
  sq.simulate_participants: [exported, 'strategies=[''equivalence'', ''exclusion'', ''reject control'', ''position'',
      ''guessing'']', '*', lapse=0.1, seed=0, file=None]
  sq.simulate_seeds: [design, agent, seeds, settings=None, '*', device='auto', progress=None, checkpoints=None]
  sq.trained_relations: [design]
  views.Explorer: [folder=None]
  views.audit_table: [design]
  views.built_in_table: [agents, untrained, caption]
  views.claims_table: [results]
  views.comparison_table: [results]
  views.completeness: [results]
  views.learners_overview: [scores, title, chance=0.3333333333333333]
  views.learners_plot: [scores, panels, title, untrained=None, chance=0.3333333333333333]
  views.learning_curve: [outcome]
  views.near_mastery_table: [results]
  views.nodes_table: [results]
  views.overview: [results]
  views.pair_heatmap: [outcome]
  views.pair_table: [outcome]
  views.progress_bar: []
  views.protocol_heatmaps: [results]
  views.protocol_plot: [results]
  views.protocol_scores: [results]
  views.protocol_table: [protocol]
  views.relation_matrices: [designs]
  views.relation_matrix: [design]
  views.score_bars: [outcome, rerun=None]
  views.score_table: [outcome]
  views.seed_plot: [scores, rows, panels, title, marks=None, chance=0.3333333333333333, unit='seed']
  views.seeds_overview: [results, structure]
  views.settings_table: [settings]
  views.size_table: [reduced, paper_size]
  views.spread_table: [scores, rows, columns, caption, measure='accuracy']
  views.stages_table: [results]
  views.structure_graphs: [designs=None]
  views.table: [data, caption, decimals=2]
  views.trial_cards: [trials, titles=None]
  report.Params: ['*', design, files, columns=None]
  report.blocks_table: [people]
  report.group_table: [people]
  report.individual_table: [people]
  report.nodes_table: [people]
  report.pair_maps: [people, names=None]
  report.save_tables: [people, folder]
  report.score_plot: [people]
  report.shortcuts_table: [people]
  report.strategy_counts: [people]
  report.strategy_table: [people]
  report.training_table: [people]
  protocols.Params: ['*', name, agents, seeds, '**keywords']
  protocols.open_results: [folder]
  protocols.save_results: [results, folder]
  representations.Params: ['*', '**keywords']
  representations.clustering_plot: [clustering, params]
  representations.measure_clustering: [similarities, params]
  representations.record_similarities: [params]
  representations.stimulus_maps: [similarities, params, design, agent, role]
  rpe.Params: ['*', trials='', columns=..., structure=..., simulated=..., models=..., models_1998=..., clusters=2,
    skip_trials=8, starts=8, steps=50, orders_1998=30, starts_1998=16, recovery_seeds=3, recovery_participants=40,
    seed=0]
  rpe.Playground: [study]
  rpe.Study: [params]
  rpe.figures.clusters: [study]
  rpe.figures.design: [study]
  rpe.figures.design_1998: []
  rpe.figures.learning: [study]
  rpe.figures.learning_1998: [study]
  rpe.figures.recovery: [study]
  rpe.figures.stimuli: [study, cluster=1]
  rpe.figures.transfer: [study]
  rpe.figures.what_if: [study, name, year=1998, '*', '**keywords']
  rpe.tables.claims: [study]
  rpe.tables.clusters: [study]
  rpe.tables.fits: [study]
  rpe.tables.model_settings: [name]
  rpe.tables.recovered_models: [study]
  rpe.tables.recovered_parameters: [study]
  rpe.tables.settings: [study]
  rpe.tables.transfer: [study]
  rpe.tables.values: [study]
  rpe.tables.values_1998: [study]
  sequential.Params: ['*', '**keywords']
  sequential.judge_claims: [counts]
  sequential.train_sample_by_sample: [params]
  sequential.unlocking: [counts, params, design, agent]
  sc.Explorer: [params=None]
  sc.Params: ['*', 'seeds=[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19]', inputs=41, hidden_units=10,
    amplitude=1.716, gain=0.6666666666666666, initial_weight=0.1, background=0.2, signal_width=3.0, position=20.0,
    intensity=0.6, 'procedures=[''back-propagation'', ''evolution'']', positive_target=0.8, negative_target=0.2,
    learning_rate=0.2, mutation_size=0.01, criterion=0.0001, max_passes=50000, 'offsets=[1.0, 2.0, 4.0, 8.0]', keep_background=True,
    'reversal_intensities=[0.4, 0.7]', 'negative_intensities=[0.2, 0.35, 0.5]', 'positive_intensities=[0.4, 0.6,
      0.8]']
  sc.Signal: [position, intensity]
  sc.discriminate: [params, positive, negative=None, procedure='back-propagation', two_stage=False]
  sc.figures.basic: [results]
  sc.figures.discrimination: [group]
  sc.figures.intensity: [results]
  sc.figures.peak_shift: [results]
  sc.figures.stimuli: [params]
  sc.replicate: [params=None]
  sc.tables.claims: [results]
  sc.tables.intensity: [results]
  sc.tables.peak_shift: [results]
  sc.tables.settings: [params]
  sc.tables.variants: [results]
objects:
  design:
    is a: []
    attributes: [chance, classes, comparisons, condition, departures, dummy_members, label, member_names, members,
      n_negatives, negatives, negatives_in, pairs, relation, stimuli, structure, test_negatives, title, trained_pairs,
      training_trials, trial_counts, trials_per_pair]
    tables:
      stimuli: ['[stimulus]', member, class, dummy]
    methods:
      n_negatives: [negatives]
      negatives_in: [test]
  run:
    is a: []
    attributes: [agent, choices, curve, design, device, mastered, pairs, responses, scores, seconds, seed, settings,
      training, trials]
    tables:
      curve: [seed, step, loss]
      pairs: [seed, test, sample_member, comparison_member, n_trials, n_correct, n_invalid, structure, relation,
        negatives, agent]
      responses: [seed, test, sample_member, comparison_member, sample, comparison_1, comparison_2, comparison_3,
        correct, response, is_correct]
      scores: [structure, relation, negatives, agent, seed, test, n_trials, accuracy, invalid_rate, mastered]
      trials: [test, sample_member, comparison_member, sample, comparison_1, comparison_2, comparison_3, correct]
    methods: {}
  outcome:
    is a: []
    attributes: [cell, curves, label, pairs, runs, scores]
    tables:
      curves: [seed, step, loss]
      pairs: [seed, test, sample_member, comparison_member, n_trials, n_correct, n_invalid, structure, relation,
        negatives, agent]
      runs: ['[seed]', stopped, trained_for, seconds, device]
      scores: [structure, relation, negatives, agent, seed, test, n_trials, accuracy, invalid_rate, mastered]
    methods: {}
  results:
    is a: []
    attributes: [folder, label, missing, outcome, pairs, params, runs, scores]
    tables:
      missing: [structure, relation, negatives, agent, seeds missing, reason]
      pairs: [structure, relation, negatives, agent, seed, test, sample_member, comparison_member, n_trials, n_correct,
        n_invalid]
      runs: [structure, relation, negatives, agent, seed, stopped, trained_for, seconds, device]
      scores: [structure, relation, negatives, agent, seed, test, n_trials, accuracy, invalid_rate, mastered]
    methods:
      label: [agent=None]
      outcome: [design, agent]
  reading:
    is a: []
    attributes: [describe, design, mastery, members, name, named, possible_trials, source, stages, stimuli, stimulus_names,
      tests, times_tested, title]
    tables: {}
    methods:
      describe: [block]
      named: [trials]
      possible_trials: []
      times_tested: [trials]
  cohort:
    is a: []
    attributes: [agents, pairs, protocol, responses, scores, stages]
    tables:
      pairs: [agent, seed, phase, stage, test, sample_member, comparison_member, n_trials, n_correct, n_invalid,
        mastered, by_construction]
      responses: [agent, seed, phase, stage, block, test, sample_member, comparison_member, sample, comparison_1,
        comparison_2, comparison_3, correct, response, is_correct]
      stages: [agent, seed, stage, blocks, n_trials, last_accuracy, trials_to_criterion, mastered]
    methods:
      scores: [by='derived', phase='test']
  exported:
    is a: []
    attributes: [audit, format, notes, protocol, trials]
    tables:
      audit: ['[test]', n_trials, select, exclusion, preference, together, solved, verdict]
      trials: [participant, phase, stage, block, test, sample_member, comparison_member, sample, comparison_1, comparison_2,
        comparison_3, correct]
    methods: {}
  people:
    is a: []
    attributes: [label, mastered, names, notes, protocol, relations, responses, scores, simulated, stages, strategies,
      trials]
    tables:
      relations: [participant, relation, sample, comparison, first_trial]
      responses: [participant, phase, stage, block, test, sample_member, comparison_member, sample, comparison_1,
        comparison_2, comparison_3, correct, response, is_correct, simulated, file, row]
      stages: [participant, stage, blocks, n_trials, last_accuracy, trials_to_criterion, mastered]
      strategies: ['[participant]', strategy, why, n_trials, agreement, equivalence, exclusion, reject control,
        position, guessing]
      trials: [participant, phase, stage, block, test, sample_member, comparison_member, sample, comparison_1, comparison_2,
        comparison_3, correct, response, is_correct, simulated, file, row, derived, nodes, select, exclusion, preference,
        together, solved, shortcut_free]
    methods:
      scores: [by='derived']
  sequential_params:
    is a: [BaseModel]
    attributes: [batch, changes, check_inputs, checked, cohorts, digests, input_files, stored_in, table, template]
    tables: {}
    methods:
      changes: []
      check_inputs: []
      checked: [given]
      cohorts: []
      digests: []
      stored_in: [folder]
      table: []
  vector_params:
    is a: [BaseModel]
    attributes: [batch, changes, check_inputs, checked, cohorts, digests, input_files, stored_in, table, template]
    tables: {}
    methods:
      changes: []
      check_inputs: []
      checked: [given]
      cohorts: []
      digests: []
      stored_in: [folder]
      table: []
  study:
    is a: []
    attributes: [candidates, candidates_1998, claims, clusters, curves, design, design_label, fits, fits_1998, fitted,
      fitted_1998, fitted_model, fresh_1998, label, label_1998, label_recovery, open, params, participants, recovery_fits,
      save, shares_1998, simulated, stimuli, trials, trials_of]
    tables:
      claims: [claim, verdict, evidence]
      curves: [cluster, model, fitted to, phase, block, kind, observed, predicted]
      fits: [cluster, model, fitted to, responses, parameters, deviance, AIC, BIC, agreeing, specificity, decisiveness,
        weight_rate, attention_rate, salience, specificity_rate]
      fits_1998: [model, parameters, RMSD in fitting, agreeing, specificity, decisiveness, weight_rate, attention_rate]
      participants: ['[participant]', cluster, accuracy, exceptions correct, T_E by rule, T by rule, simulated_as]
      recovery_fits: [seed, made by, model, deviance at truth, responses, parameters, deviance, AIC, BIC, agreeing,
        specificity, decisiveness, weight_rate, attention_rate, salience, specificity_rate]
      shares_1998: [people, alcove]
      stimuli: [cluster, model, fitted to, stimulus, kind, responses, observed, predicted, miss, reversed]
      trials: [phase, stimulus, category, block, participant, response, simulated_as]
    methods:
      fitted_model: [name, year]
      label: [cluster=None]
      open: [folder=None]
      save: [folder]
      trials_of: [cluster]
  sc_params:
    is a: [BaseModel]
    attributes: [amplitude, background, changes, check_inputs, check_position, checked, criterion, digests, gain,
      hidden_units, initial_weight, input_files, inputs, intensity, keep_background, label, learning_rate, max_passes,
      mutation_size, negative_intensities, negative_target, offsets, position, positive_intensities, positive_target,
      procedures, reversal_intensities, seeds, signal_width, span, stored_in, table, template]
    tables: {}
    methods:
      changes: []
      check_inputs: []
      check_position: [position]
      checked: [given]
      digests: []
      stored_in: [folder]
      table: []
  gradients:
    is a: []
    attributes: [by_procedure, claims, gradients, networks, params, save]
    tables:
      claims: ['[id]', '[procedure]', basis, statement, verdict, evidence]
      gradients: [procedure, experiment, offset, positive_intensity, negative_intensity, test, level, mean, p10,
        p90]
      networks: [procedure, experiment, offset, positive_intensity, negative_intensity, seed, learned, passes, error,
        peak, height, steepness]
    methods:
      save: [folder]
  group:
    is a: []
    attributes: [contradictory, control, intensity_test, learned, negative, networks, offset, params, passes, positive,
      procedure, shift, stimuli, translation_test]
    tables: {}
    methods: {}
  run.training:
    is a: []
    attributes: [losses, steps, stopped]
    tables: {}
    methods: {}
  run.settings:
    is a: [BaseModel]
    attributes: [batch_size, changes, checked, full_size, hidden_units, learning_rate, max_epochs, size, size_settings,
      table, target_rmse]
    tables: {}
    methods:
      changes: []
      checked: [given]
      table: []
  outcome.cell:
    is a: []
    attributes: [agent, definition, design, key, matches, name, seeds, settings]
    tables: {}
    methods:
      definition: []
      matches: [definition]
  results.params:
    is a: []
    attributes: [agents, cells, checked, classes, comparisons, designs, dummy_members, label, members, name, negatives,
      relations, seeds, structures, test_negatives, to_dict, trained_pairs, training_trials, trials_per_pair]
    tables: {}
    methods:
      cells: []
      checked: [given]
      designs: []
      label: [agent=None]
      to_dict: []
  reading.stages[0]:
    is a: []
    attributes: [counts, fixed, mastery, max_blocks, n_trials, name]
    tables: {}
    methods: {}
  reading.tests[0]:
    is a: []
    attributes: [counts, n_trials, name]
    tables: {}
    methods: {}
  Tally(sq.agent_settings(Tally), 18, 3, 0):
    is a: []
    attributes: [by_construction, checked_positions, choose, curve_axes, device, error, generator, learn, n_comparisons,
      n_stimuli, practise, practise_together, representations, respond, restore, rng, seed, settings, settings_type,
      sit_test, stack_size, start, state, train, train_together, uses_device, values]
    tables: {}
    methods:
      checked_positions: [choices, n_trials]
      choose: [sample, comparisons]
      error: [cause]
      generator: ['*arguments']
      learn: [sample, comparisons, chosen, correct]
      practise: [block]
      practise_together: [agents, blocks]
      representations: []
      respond: [trials]
      restore: [state]
      sit_test: [trials]
      stack_size: []
      start: []
      state: []
      train: [lesson]
      train_together: [agents, lessons, report]
  Rote(sq.AgentSettings(), 18, 3, 0):
    is a: []
    attributes: [by_construction, checked_positions, curve_axes, device, error, generator, n_comparisons, n_stimuli,
      practise, practise_together, representations, respond, restore, seed, settings, settings_type, sit_test, stack_size,
      state, train, train_together, uses_device, values]
    tables: {}
    methods:
      checked_positions: [choices, n_trials]
      error: [cause]
      generator: ['*arguments']
      practise: [block]
      practise_together: [agents, blocks]
      representations: []
      respond: [trials]
      restore: [state]
      sit_test: [trials]
      stack_size: []
      state: []
      train: [lesson]
      train_together: [agents, lessons, report]
  views.table(outcome.scores, 'Scores.'):
    is a: []
    attributes: [caption, data, decimals, marked]
    tables:
      data: [structure, relation, negatives, agent, seed, test, n_trials, accuracy, invalid_rate, mastered]
    methods: {}
  views.relation_matrix(design):
    is a: [Figure]
    attributes: [png, save]
    tables: {}
    methods:
      png: [dpi=120]
      save: [folder, name]
  views.Explorer():
    is a: [Widget]
    attributes: [agent, audit, design, folder, message, negatives, panels, progress, relation, results, seed, structure,
      train]
    tables: {}
    methods: {}
  protocols.Params.stored_in('outputs/cohort'):
    is a: [BaseModel]
    attributes: [agents, changes, check_inputs, checked, digests, input_files, name, protocol, seeds, settings,
      stored_in, table, template]
    tables: {}
    methods:
      changes: []
      check_inputs: []
      checked: [given]
      digests: []
      settings: []
      stored_in: [folder]
      table: []
  report.Params.stored_in('outputs/reading_scores'):
    is a: [BaseModel]
    attributes: [changes, check_inputs, checked, columns, design, digests, files, input_files, of, stored_in, table,
      template]
    tables: {}
    methods:
      changes: []
      check_inputs: []
      checked: [given]
      digests: []
      of: [design, files, columns]
      stored_in: [folder]
      table: []
  study.params:
    is a: [BaseModel]
    attributes: [changes, check_inputs, checked, clusters, columns, digests, input_files, load_trials, models, models_1998,
      orders_1998, recovery_participants, recovery_seeds, seed, simulated, skip_trials, starts, starts_1998, steps,
      stored_in, structure, table, template, trials]
    tables: {}
    methods:
      changes: []
      check_inputs: []
      checked: [given]
      digests: []
      load_trials: [design]
      stored_in: [folder]
      table: []
  study.params.structure:
    is a: [BaseModel]
    attributes: [blocks, boundary, categories, changes, checked, dimensions, items, phase_lengths, rule_dimension,
      table]
    tables: {}
    methods:
      changes: []
      checked: [given]
      table: []
  study.fitted_model('alcovec', 2008):
    is a: [BaseModel]
    attributes: [attention, attention_rate, changes, checked, choice, decisiveness, lapse, parameters, predict,
      recruitment, run, salience, specificity, specificity_rate, table, teacher, teacher_floor, title, weight_rate]
    tables: {}
    methods:
      changes: []
      checked: [given]
      predict: [design, trials]
      run: [design, sessions]
      table: []
  rpe.Playground(study):
    is a: [Widget]
    attributes: [controls, fit, image, message, reset, study]
    tables: {}
    methods: {}
  sc.Signal(20, 0.6):
    is a: [tuple]
    attributes: [intensity, position]
    tables: {}
    methods: {}
  sc.Explorer(sc_params):
    is a: [Widget]
    attributes: [figure, message, negative_intensity, negative_position, params, positive_intensity, positive_position,
      procedure, two_stage]
    tables: {}
    methods: {}
  group.translation_test:
    is a: []
    attributes: [at, band, height, levels, mean, peak, peaked, responses, shoulder, steepness]
    tables: {}
    methods:
      at: [level]
      band: []
      mean: []
  group.networks[0]:
    is a: []
    attributes: [amplitude, error, gain, hidden_weights, output_weights, passes, respond, seed, stage, untrained]
    tables: {}
    methods:
      respond: [stimuli]
      untrained: [params, seed]
tables:
  sq.against_exclusion(outcome.scores, [design]): ['[structure]', '[relation]', '[negatives]', '[agent]', '[test]',
    seeds, mean, low, high, exact, p, mean is]
  sq.against_published(results.scores, [paper]): ['[structure]', '[relation]', '[negatives]', '[agent]', '[test]',
    seeds, mean, low, high, published, published is]
  sq.audit(design): ['[test]', n_trials, select, exclusion, preference, together, solved, verdict]
  sq.audit(reading): ['[test]', n_trials, select, exclusion, preference, together, solved, verdict]
  sq.audit_trials(design): [test, sample_member, comparison_member, sample, comparison_1, comparison_2, comparison_3,
    correct, select, exclusion, preference, together]
  sq.audit_trials(reading): [test, sample_member, comparison_member, sample, comparison_1, comparison_2, comparison_3,
    correct, select, exclusion, preference, together]
  sq.break_down(outcome.pairs, design, ['direction', 'nodes']): [structure, relation, negatives, agent, seed, mastered,
    direction, nodes, accuracy]
  sq.describe_pairs(design): [test, sample_member, comparison_member, select, exclusion, preference, together, shortcut_free,
    derived, direction, nodes]
  sq.example_trials(design): [test, sample_member, comparison_member, sample, comparison_1, comparison_2, comparison_3,
    correct]
  sq.judge_claims(results.scores): [claim, verdict, evidence]
  sq.make_trials(design): [test, sample_member, comparison_member, sample, comparison_1, comparison_2, comparison_3,
    correct]
  sq.mean_scores(outcome.scores): ['[structure]', '[relation]', '[negatives]', '[agent]', runs, mastered, baseline,
    reflexivity, symmetry, transitivity]
  sq.pair_accuracy(outcome.pairs): ['[sample_member]', A, B, C]
  sq.published_scores(): [structure, relation, negatives, agent, seed, test, n_trials, accuracy, invalid_rate, mastered]
  sq.score_pairs(run.responses): [seed, test, sample_member, comparison_member, n_trials, n_correct, n_invalid]
  sq.score_tests(outcome.pairs): [structure, relation, negatives, agent, seed, test, n_trials, accuracy, invalid_rate,
    mastered]
  sq.seed_spread(outcome.scores): ['[structure]', '[relation]', '[negatives]', '[agent]', '[test]', learners, seeds,
    mean, sd, low, high, near-mastery, mastery]
  sq.trained_relations(design): ['[sample]', A1, B1, C1, A2, B2, C2, A3, B3, C3]
  run.settings.table(): [value, source, meaning]
  reading.possible_trials(): [test, sample_member, comparison_member, sample, comparison_1, comparison_2, comparison_3,
    correct]
  cohort.scores(): [agent, seed, derived, n_trials, accuracy, invalid_rate, mastered, by_construction]
  cohort.scores(['stage', 'test', 'nodes', 'sample_member', 'comparison_member'], 'untrained'): [agent, seed, stage,
    test, nodes, sample_member, comparison_member, n_trials, accuracy, invalid_rate, mastered, by_construction]
  simulated.responses: [participant, phase, stage, block, test, sample_member, comparison_member, sample, comparison_1,
    comparison_2, comparison_3, correct, response, is_correct, simulated]
  people.scores(): [participant, derived, n_trials, n_correct, n_invalid, accuracy, invalid_rate, mastered]
  people.scores(['stage', 'block', 'test', 'nodes', 'shortcut_free', 'sample_member']): [participant, stage, block,
    test, nodes, shortcut_free, sample_member, n_trials, n_correct, n_invalid, accuracy, invalid_rate, mastered]
  counts: [test, sample, trained_at, n_trials, n_correct, step, structure, relation, negatives, agent, schedule,
    seed]
  sequential.judge_claims(counts): [claim, verdict, evidence]
  similarities: [mastered, role, first, second, before, after, structure, relation, negatives, agent, seed]
  representations.measure_clustering(stored_similarities, stored_vector_params): ['[structure]', '[relation]', '[negatives]',
    '[agent]', '[role]', '[stage]', '[by]', seeds, mean, low, high, 'null', p, predicted, r]
  views.audit_table(design).data: [trials, select, exclusion, preference, together, solved, verdict]
  views.built_in_table(['probabilistic'], outcome.scores, '').data: [reflexivity, symmetry, transitivity]
  views.claims_table(results).data: [claim, verdict, evidence]
  views.comparison_table(results).data: ['[structure]', '[relation]', '[negatives]', '[agent]', baseline / ours,
    baseline / paper, reflexivity / ours, reflexivity / paper, symmetry / ours, symmetry / paper, transitivity /
      ours, transitivity / paper, invalid / in tests, runs / mastered]
  views.completeness(results).data: ['[structure]', '[relation]', '[negatives]', '[agent]', seeds missing, reason]
  views.near_mastery_table(results).data: ['[structure]', '[relation]', '[negatives]', '[agent]', reflexivity /
      ours, reflexivity / paper, symmetry / ours, symmetry / paper, transitivity / ours, transitivity / paper]
  views.nodes_table(cohort).data: ['[agent]', seeds, '1']
  views.pair_table(outcome).data: [A, B, C]
  views.protocol_scores(cohort).data: [untrained, trained, learners, share at 0.90, by construction]
  views.protocol_table(reading).data: [trials, criterion, blocks, each block holds]
  views.score_table(outcome).data: ['[test]', trials, accuracy, level, invalid responses]
  views.settings_table(run.settings).data: [value, source, meaning]
  views.size_table(results, sq.paper_size_results()).data: ['[structure]', '[relation]', '[negatives]', '[agent]',
    reflexivity / published, reflexivity / this batch, reflexivity / paper size, symmetry / published, symmetry
      / this batch, symmetry / paper size, transitivity / published, transitivity / this batch, transitivity / paper
      size]
  views.spread_table(outcome.scores, ['agent'], 'test', '').data: ['[agent]', seeds, baseline, reflexivity, symmetry,
    transitivity]
  views.stages_table(cohort).data: ['[stage]', probabilistic, hebbian]
  report.blocks_table(people).data: [probes, reading, both ways]
  report.group_table(people).data: [participants, mastered training, mean, reach 0.90]
  report.individual_table(people).data: [baseline, reflexivity, symmetry, combined, training trials, mastered]
  report.nodes_table(people).data: ['1']
  report.shortcuts_table(people).data: ['select pairs met, of 6', 'reject pairs met, of 18', 'a shortcut helps:
      trials', 'a shortcut helps: score', 'shortcut-free: trials', 'shortcut-free: score']
  report.strategy_table(people).data: [strategy, why, trials, agreement, equivalence, exclusion, reject control,
    position, guessing]
  report.training_table(people).data: ['[stage]', reached it, met its criterion, median, fewest, most]
  report.strategy_counts(people).data: [generated by equivalence, generated by exclusion]
  rpe.tables.claims(study).data: [claim, verdict, evidence]
  rpe.tables.clusters(study).data: ['[cluster]', accuracy, exceptions correct, T_E by rule, T by rule, participants,
    made as learners]
  rpe.tables.fits(study).data: ['[cluster]', '[model]', '[fitted to]', responses, parameters, deviance, AIC, BIC,
    agreeing, misses]
  rpe.tables.recovered_models(study).data: ['[made by]', seeds, picked, least BIC lead]
  rpe.tables.recovered_parameters(study).data: ['[model]', '[parameter]', 'true', median, lowest, highest, recovered]
  rpe.tables.settings(study).data: [value, source, meaning]
  rpe.tables.transfer(study).data: [RMSD, exception, T_E, T_R, by rule]
  rpe.tables.values(study).data: [1 / ALCOVEc / all phases, 1 / ALCOVEc / last phase]
  rpe.tables.values_1998(study).data: [ALCOVE]
  rpe.tables.model_settings('atrium').data: [value, source, meaning]
  sc.tables.claims(gradients).data: ['[claim]', '[basis]', '[procedure]', verdict, evidence]
  sc.tables.intensity(gradients).data: ['[procedure]', '[experiment]', '[S+]', '[S−]', learned, passes, response
      at 0, at 1, steepest slope]
  sc.tables.peak_shift(gradients).data: ['[procedure]', '[offset]', learned, passes, peak at, peak height, response
      to S− before]
  sc.tables.settings(sc_params).data: [value, source, meaning]
  'sc.tables.variants({''default'': gradients}).data': ['[variant]', '[procedure]', not replicated, not tested]
flags:
  run: [--out, --jobs, --device, --dry-run, --scheduler, --help]
  init: [--help]
  trials: [--help]
  audit: [--trials, --help]
  export: [--out, --format, --participants, --seed, --block-length, --max-run, --help]
  score: [--columns, --out, --help]
printed tables:
  trials inputs/condition.yml: [structure, relation, negatives, test, sample, comparison_1, comparison_2, comparison_3,
    correct]
  trials inputs/reading.yml: [structure, relation, negatives, test, sample, comparison_1, comparison_2, comparison_3,
    correct]
  audit inputs/condition.yml --trials: [structure, relation, negatives, test, sample, comparison_1, comparison_2,
    comparison_3, correct, select, exclusion, preference, together]
files:
  sq.run_cell(design, 'probabilistic', folder=folder):
    runs/LS_select-reject_standard__probabilistic/curves.parquet: [seed, step, loss]
    runs/LS_select-reject_standard__probabilistic/pairs.parquet: [seed, test, sample_member, comparison_member,
      n_trials, n_correct, n_invalid]
    runs/LS_select-reject_standard__probabilistic/responses.parquet: [seed, test, sample_member, comparison_member,
      sample, comparison_1, comparison_2, comparison_3, correct, response, is_correct]
    runs/LS_select-reject_standard__probabilistic/run.json: [format_version, design, agent, settings, runs]
  protocols.save_results(cohort, folder):
    pairs.parquet: [agent, seed, phase, stage, test, sample_member, comparison_member, n_trials, n_correct, n_invalid,
      mastered, by_construction]
    runs/responses.parquet: [agent, seed, phase, stage, block, test, sample_member, comparison_member, sample, comparison_1,
      comparison_2, comparison_3, correct, response, is_correct]
    scores.csv: [structure, relation, negatives, agent, seed, test, n_trials, accuracy, invalid_rate, mastered,
      by_construction]
    stages.csv: [agent, seed, stage, blocks, n_trials, last_accuracy, trials_to_criterion, mastered]
    stages.parquet: [agent, seed, stage, blocks, n_trials, last_accuracy, trials_to_criterion, mastered]
  report.save_tables(people, folder):
    derived.csv: [participant, derived, nodes, shortcut_free, n_trials, n_correct, n_invalid, accuracy, invalid_rate,
      mastered, simulated]
    pairs.csv: [participant, test, sample_member, comparison_member, n_trials, n_correct, n_invalid, accuracy, invalid_rate,
      mastered, simulated]
    relations.csv: [participant, relation, sample, comparison, first_trial, simulated]
    responses.csv: [participant, phase, stage, block, test, sample_member, comparison_member, sample, comparison_1,
      comparison_2, comparison_3, correct, response, is_correct, simulated, file, row, derived, nodes, select, exclusion,
      preference, together, solved, shortcut_free]
    scores.csv: [participant, test, n_trials, n_correct, n_invalid, accuracy, invalid_rate, mastered, structure,
      relation, negatives, simulated]
    stages.csv: [participant, stage, blocks, n_trials, last_accuracy, trials_to_criterion, mastered, simulated]
    strategies.csv: [participant, strategy, why, n_trials, agreement, equivalence, exclusion, reject control, position,
      guessing, simulated]
    test_blocks.csv: [participant, stage, block, derived, n_trials, n_correct, n_invalid, accuracy, invalid_rate,
      mastered, simulated]
  study.save(folder):
    claims.csv: [claim, verdict, evidence]
    curves.csv: [cluster, model, fitted to, phase, block, kind, observed, predicted, data]
    fits.csv: [cluster, model, fitted to, responses, parameters, deviance, AIC, BIC, agreeing, specificity, decisiveness,
      weight_rate, attention_rate, salience, specificity_rate, data]
    fits_1998.csv: [model, parameters, RMSD in fitting, agreeing, specificity, decisiveness, weight_rate, attention_rate,
      data]
    participants.csv: [participant, cluster, accuracy, exceptions correct, T_E by rule, T by rule, simulated_as,
      data]
    recovery_fits.csv: [seed, made by, model, deviance at truth, responses, parameters, deviance, AIC, BIC, agreeing,
      specificity, decisiveness, weight_rate, attention_rate, salience, specificity_rate, data]
    recovery_parameters.csv: [model, parameter, 'true', median, lowest, highest, recovered, data]
    stimuli.csv: [cluster, model, fitted to, stimulus, kind, responses, observed, predicted, miss, reversed, data]
    transfer_1998.csv: [stimulus, people, alcove, data]
    trials/simulated.csv: [participant, phase, trial, size, brightness, category, response, simulated_as]
  gradients.save(folder):
    claims.csv: [id, procedure, basis, claim, verdict, evidence, sizes, seeds]
    gradients.csv: [procedure, experiment, offset, positive_intensity, negative_intensity, test, level, mean, p10,
      p90, sizes, seeds]
    networks.csv: [procedure, experiment, offset, positive_intensity, negative_intensity, seed, learned, passes,
      error, peak, height, steepness, sizes, seeds]
  views.relation_matrix(design).save(folder, 'relations'):
    relations.pdf: []
    relations.png: []
  stimeq(f'export inputs/reading.yml --out {folder}'):
    audit.csv: [test, n_trials, select, exclusion, preference, together, solved, verdict]
    trials.csv: [participant, phase, stage, trial, test, sample, comparison_1, comparison_2, comparison_3, correct,
      mastery, max_blocks, correct_position, response]
  stimeq(f'export inputs/chain.yml --out {folder} --format pymts'):
    P001/config/01_train_1.csv: [sample;sample_sound;comp;correct_comp;img_right;img_wrong;sound_right;sound_wrong;time_right;time_wrong]
    P001/config/02_train_2.csv: [sample;sample_sound;comp;correct_comp;img_right;img_wrong;sound_right;sound_wrong;time_right;time_wrong]
    P001/config/03_test_1.csv: [sample;sample_sound;comp;correct_comp;img_right;img_wrong;sound_right;sound_wrong;time_right;time_wrong]
    P001/config/04_test_2.csv: [sample;sample_sound;comp;correct_comp;img_right;img_wrong;sound_right;sound_wrong;time_right;time_wrong]
    P001/configData.json: [blocks, instructions, comp display, criteria, repetitions, start_block, ITI, volume,
      screen_color, pos_sample, pos_comps, stimulus_size, consequence_size, instructions_size, end_text]
    audit.csv: [test, n_trials, select, exclusion, preference, together, solved, verdict]
    pictures_needed.txt: []
  sq.simulate_participants(exported, file=folder / 'log.csv'):
    log.csv: [participant, phase, stage, block, test, sample_member, comparison_member, sample, comparison_1, comparison_2,
      comparison_3, correct, response, is_correct, simulated]
settings:
  sq.agent_settings('ffn', given).model_dump(): {hidden_units: 50000, learning_rate: 0.001, max_epochs: 50000, target_rmse: 0.001,
    batch_size: 512}
  sq.agent_settings('gpt', given).model_dump(): {width: 384, blocks: 6, heads: 6, dropout: 0.2, batch_size: 64,
    steps: 10000, learning_rate: 0.0003, log_every: 500, loss: all-positions, response: sampled}
  sq.agent_settings('bert', given).model_dump(): {width: 384, blocks: 6, heads: 6, dropout: 0.2, batch_size: 64,
    steps: 10000, learning_rate: 0.0003, log_every: 500, loss: all-positions, response: sampled}
  sq.agent_settings('probabilistic', given).model_dump(): {noise: 0.01}
  sq.agent_settings('eps', given).model_dump(): {memory: positive, policy: ratio, beta: 0.02, k1: 2.0, k2: 1.8,
    k3: 1.0, k4: 0.9, gamma: 0.001, paths: max-product, theta: 1.0, fading: constant, fading_rate: 0.1}
  sq.agent_settings('e-eps', given).model_dump(): {diffusion: directed, alpha: 0.8, beta_h: 0.07, beta_t: 8.0, k: 1.0,
    gamma: 0.001}
  sq.agent_settings('hebbian', given).model_dump(): {theta: 0.35, beta: 0.2}
  sq.agent_settings('contrastive', given).model_dump(): {eta: 0.03, tau: 0.25, epsilon: 0.3, pos: 1.0, neg: 1.0,
    known: 1.0, unknown: 0.3}
  sq.agent_settings('ideal-select', given).model_dump(): {}
  sq.agent_settings('ideal-reject', given).model_dump(): {}
  sc.Params.checked(given).model_dump():
    seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19]
    inputs: 41
    hidden_units: 10
    amplitude: 1.716
    gain: 0.6666666666666666
    initial_weight: 0.1
    background: 0.2
    signal_width: 3.0
    position: 20.0
    intensity: 0.6
    procedures: [back-propagation, evolution]
    positive_target: 0.8
    negative_target: 0.2
    learning_rate: 0.2
    mutation_size: 0.01
    criterion: 0.0001
    max_passes: 50000
    offsets: [1.0, 2.0, 4.0, 8.0]
    keep_background: true
    reversal_intensities: [0.4, 0.7]
    negative_intensities: [0.2, 0.35, 0.5]
    positive_intensities: [0.4, 0.6, 0.8]
  rpe.Params.checked(given).model_dump():
    trials: ''
    columns: {}
    structure:
      dimensions:
        position: [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]
        height: [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]
      rule_dimension: position
      boundary: 4.5
      blocks: [4, 4, 4, 8, 3]
      items:
        first A:
          category: A
          cells:
          - [3, 4]
          - [3, 5]
          per_block: [2, 1, 1, 1, 1]
        first B:
          category: B
          cells:
          - [5, 4]
          - [5, 5]
          per_block: [2, 1, 1, 1, 1]
        midway:
          category: A
          cells:
          - [4, 4]
          - [4, 5]
          per_block: [0, 1, 1, 1, 1]
        more A:
          category: A
          cells:
          - [2, 2]
          - [2, 4]
          - [4, 2]
          - [4, 7]
          per_block: [0, 0, 1, 1, 1]
        more B:
          category: B
          cells:
          - [7, 7]
          - [7, 5]
          - [5, 7]
          - [5, 2]
          per_block: [0, 0, 1, 1, 1]
        left exception:
          category: B
          cells:
          - [2, 7]
          per_block: [0, 0, 0, 3, 3]
        right exception:
          category: A
          cells:
          - [7, 2]
          per_block: [0, 0, 0, 3, 3]
        near exceptions:
          category: ''
          cells:
          - [1, 7]
          - [1, 8]
          - [2, 8]
          - [8, 2]
          - [8, 1]
          - [7, 1]
          per_block: [0, 0, 0, 0, 1]
        near rule items:
          category: ''
          cells:
          - [1, 2]
          - [1, 1]
          - [2, 1]
          - [8, 7]
          - [8, 8]
          - [7, 8]
          per_block: [0, 0, 0, 0, 1]
    simulated:
      exception learners:
        participants: 60
        model: atrium
        settings: {attention_rate: 0.0}
      rule learners:
        participants: 51
        model: atrium-1998
        settings: {weight_rate: 0.0, gate_rate: 0.0, gate_bias: -6.0, rule_gain: 5.0}
      guessers:
        participants: 29
        model: alcove
        settings: {lapse: 1.0}
    models:
      alcovec: {}
      atrium: {attention_rate: 0.0}
    models_1998:
      alcove: {}
      alcovec: {}
      atrium-1998: {}
    clusters: 2
    skip_trials: 8
    starts: 8
    steps: 50
    orders_1998: 30
    starts_1998: 16
    recovery_seeds: 3
    recovery_participants: 40
    seed: 0
  'sequential.Params.checked({''agents'': [''eps'']} | given).model_dump()':
    agents:
      eps: {memory: positive, policy: ratio, beta: 0.02, k1: 2.0, k2: 1.8, k3: 1.0, k4: 0.9, gamma: 0.001, paths: max-product,
        theta: 1.0, fading: constant, fading_rate: 0.1}
    seeds: [0]
    classes: 4
    members: 6
    comparisons: 3
    structures: [LS, MTO, OTM]
    relations: [select-reject, select-only, reject-only]
    negatives: [standard, biased]
    test_negatives: standard
  'representations.Params.checked({''agents'': [''ffn'']} | given).model_dump()':
    agents:
      ffn: {hidden_units: 50000, learning_rate: 0.001, max_epochs: 50000, target_rmse: 0.001, batch_size: 512}
    seeds: [0]
    classes: 4
    members: 6
    comparisons: 3
    structures: [LS, MTO, OTM]
    relations: [select-reject, select-only, reject-only]
    negatives: [standard, biased]
    test_negatives: standard
values:
  sq.read_params('inputs/bare_batch.yml').to_dict():
    name: bare_batch
    agents:
      probabilistic: {noise: 0.01}
    seeds: [0]
    classes: 4
    members: 6
    comparisons: 3
    structures: [LS, MTO, OTM]
    relations: [select-reject, select-only, reject-only]
    negatives: [standard, biased]
    test_negatives: standard
  sq.read_params('inputs/controls.yml').to_dict():
    name: every_key
    agents:
      probabilistic: {noise: 0.01}
    seeds: [3, 42]
    classes: 3
    members: 4
    comparisons: 2
    relations: [select-only]
    negatives: [biased]
    test_negatives: biased
    trained_pairs: [AB, AC, DC]
    dummy_members: [B]
    trials_per_pair: 8
    training_trials: 70
  sq.read_protocol('inputs/bare_protocol.yml').design:
    structure: custom
    relation: select-reject
    negatives: standard
    classes: 3
    members: 3
    comparisons: 3
    test_negatives: standard
    trained_pairs:
    - [A, B]
    - [B, C]
    dummy_members: null
    trials_per_pair: null
    training_trials: null
  sq.read_protocol('inputs/bare_protocol.yml').stimuli:
    A: [A1, A2, A3]
    B: [B1, B2, B3]
    C: [C1, C2, C3]
  sq.read_protocol('inputs/bare_protocol.yml').stages:
  - {name: '1', n_trials: 12, mastery: 0.9, max_blocks: 50, fixed: false}
  sq.read_protocol('inputs/bare_protocol.yml').tests:
  - {name: all, n_trials: 81}
  sq.read_protocol('inputs/reading.yml').design:
    structure: custom
    relation: select-reject
    negatives: biased
    classes: 3
    members: 3
    comparisons: 3
    test_negatives: standard
    trained_pairs:
    - [A, B]
    - [A, C]
    dummy_members: null
    trials_per_pair: null
    training_trials: null
  sq.read_protocol('inputs/reading.yml').stimuli:
    spoken: [hund, katt, hest]
    picture: [dog, cat, horse]
    printed: [HOUND, FELINE, STEED]
  sq.read_protocol('inputs/reading.yml').stages:
  - {name: first, n_trials: 3, mastery: 0.8, max_blocks: 1, fixed: true}
  - {name: pictures, n_trials: 9, mastery: 0.5555555555555556, max_blocks: 3, fixed: false}
  - {name: mixed, n_trials: 15, mastery: 0.8, max_blocks: 4, fixed: false}
  sq.read_protocol('inputs/reading.yml').tests:
  - {name: probes, n_trials: 21}
  - {name: reading, n_trials: 6}
  - {name: both ways, n_trials: 6}
  sq.read_protocol('inputs/chain.yml').design:
    structure: custom
    relation: select-reject
    negatives: standard
    classes: 3
    members: 3
    comparisons: 3
    test_negatives: standard
    trained_pairs:
    - [A, B]
    - [B, C]
    dummy_members: null
    trials_per_pair: null
    training_trials: null
  sq.read_protocol('inputs/chain.yml').stimuli:
    A: [A1, A2, A3]
    B: [B1, B2, B3]
    C: [C1, C2, C3]
  sq.read_protocol('inputs/chain.yml').stages:
  - {name: '1', n_trials: 6, mastery: 0.9, max_blocks: 2, fixed: true}
  - {name: '2', n_trials: 9, mastery: 0.9, max_blocks: 2, fixed: true}
  sq.read_protocol('inputs/chain.yml').tests:
  - {name: '1', n_trials: 6}
  - {name: '2', n_trials: 6}
  sq.preset('ffn', 'laptop'): {hidden_units: 512, learning_rate: 0.01, max_epochs: 100, target_rmse: 0.001, batch_size: 512}
  sq.preset('ffn', 'paper'): {hidden_units: 50000, learning_rate: 0.001, max_epochs: 50000, target_rmse: 0.001,
    batch_size: 512}
  sq.preset('ffn', 'smoke'): {hidden_units: 128, learning_rate: 0.01, max_epochs: 60, target_rmse: 0.001, batch_size: 512}
  sq.preset('gpt', 'laptop'): {width: 96, blocks: 2, heads: 6, dropout: 0.2, batch_size: 64, steps: 3000, learning_rate: 0.001,
    log_every: 100, loss: all-positions, response: sampled}
  sq.preset('gpt', 'paper'): {width: 384, blocks: 6, heads: 6, dropout: 0.2, batch_size: 64, steps: 10000, learning_rate: 0.0003,
    log_every: 500, loss: all-positions, response: sampled}
  sq.preset('gpt', 'smoke'): {width: 32, blocks: 2, heads: 4, dropout: 0.0, batch_size: 64, steps: 2000, learning_rate: 0.003,
    log_every: 100, loss: all-positions, response: sampled}
  sq.preset('bert', 'laptop'): {width: 96, blocks: 2, heads: 6, dropout: 0.2, batch_size: 64, steps: 3000, learning_rate: 0.001,
    log_every: 100, loss: all-positions, response: sampled}
  sq.preset('bert', 'paper'): {width: 384, blocks: 6, heads: 6, dropout: 0.2, batch_size: 64, steps: 10000, learning_rate: 0.0003,
    log_every: 500, loss: all-positions, response: sampled}
  sq.preset('bert', 'smoke'): {width: 32, blocks: 2, heads: 4, dropout: 0.0, batch_size: 64, steps: 2000, learning_rate: 0.003,
    log_every: 100, loss: all-positions, response: sampled}
  rpe.tables.model_settings('alcove').data['value'].to_dict(): {specificity: '1.0', decisiveness: '1.5', weight_rate: '0.1',
    attention_rate: '0.02', salience: '1.5', attention: '1.0', choice: exponential, teacher: humble, teacher_floor: '-1.0',
    recruitment: when seen, lapse: '0.001'}
  rpe.tables.model_settings('alcovec').data['value'].to_dict(): {specificity: '1.0', decisiveness: '1.5', weight_rate: '0.1',
    attention_rate: '0.02', salience: '1.5', attention: '1.0', choice: power, teacher: strict, teacher_floor: '0.0',
    recruitment: when seen, lapse: '0.001', specificity_rate: '0.5'}
  rpe.tables.model_settings('atrium').data['value'].to_dict(): {specificity: '4.0', decisiveness: '2.0', weight_rate: '0.5',
    attention_rate: '0.02', salience: '1.5', attention: '1.0', choice: power, teacher: strict, teacher_floor: '0.0',
    recruitment: when seen, lapse: '0.001', rule_gain: '2.0', rule_rate: '0.06', gate_rate: '1.0', gate_gain: '1.0',
    rule_bias: '2.0', other_bias: '-2.0'}
  rpe.tables.model_settings('atrium-1998').data['value'].to_dict(): {specificity: '1.28296', decisiveness: '4.07742',
    weight_rate: '0.32163', attention_rate: '1.96593', salience: '1.0', attention: '1.0', choice: exponential, teacher: humble,
    teacher_floor: '-1.0', recruitment: when seen, lapse: '0.001', rule_gain: '0.8708', rule_rate: '0.03375', gate_rate: '0.41313',
    gate_gain: '1.0', gate_bias: '-1.78984', rule_cost: '1.0', exemplar_cost: '1.0'}
  ? sq.score_participants('inputs/condition.yml', 'inputs/keyed_log.csv', 'inputs/columns.yml').responses[['participant',
    'phase', 'sample', 'response', 'is_correct']].to_csv(index=False).split()
  : ['participant,phase,sample,response,is_correct', 'ann,training,B1,A1,True', 'ann,training,C2,A2,True', 'ann,test,A1,,False',
    'ann,test,B3,C3,True']
