package com.example.bookshop.infrastructure;

import org.springframework.stereotype.Component;

@Component
public class MailSender {
    public void send(String recipient, String text) {
        System.getLogger("mail").log(System.Logger.Level.INFO, "To {0}: {1}", recipient, text);
    }
}
