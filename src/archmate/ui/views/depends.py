from archmate.ui.views.find import view as view
